"""What HQ changes in the templates of rq-dashboard 0.9."""

import re

from flask import Flask
from jinja2 import ChoiceLoader, FunctionLoader
from rq_dashboard import web

_TRANSCRIPT = '<% if (d.transcript) { %><a href="<%= d.transcript %>">Transcript</a><% } %>'
_QUEUE_LIST = """<select class="custom-select" id="select-queue" title="Queue">
{% for each in queues %}<option{{ " selected" if each == queue.name }}>{{ each }}</option>
{% endfor %}</select>"""
_OWN_FILES = """<link rel="stylesheet" href="/static/queues.css">
<script src="/static/queues.js" defer></script></head>"""
_UNUSED = "(?:[Dd]eferred|[Ss]cheduled)"

# By template: a pattern, and what takes the place of each match.
CHANGES = {
    "base.html": [
        (r"url_for\('static'", "url_for('rq_dashboard.static'"),
        ("</head>", _OWN_FILES),
        ('content="initial', 'content="width=device-width, initial'),
    ],
    "navbar.html": [
        ("navbar-expand-lg", "navbar-expand"),
        ('<a class="navbar-brand">.*?</a>', '<a class="navbar-brand" href="/">← HQ</a>'),
        ('<div id="rq-instances-row">.*?</div>', ""),
        (r"\Z", '<p id="warning" class="alert alert-danger sticky-top" role="status" hidden></p>'),
    ],
    "queues.html": [
        (f"<t[hd][^\n]*{_UNUSED}[^\n]*", ""),
        ("&nbsp;jobs", ""),
        ('<p class="fixed intro">.*?</p>', '<p class="intro">Select a number to see its jobs.</p>'),
    ],
    "jobs.html": [
        ('<input class="form-control" list="queues_list".*?</datalist>', _QUEUE_LIST),
        (f"<option[^\n]*>{_UNUSED}</option>", ""),
        # The buttons would change Redis alone, which stops and repeats nothing.
        ('<p class="intro">.*?</p>', "<br>"),
        ('<th class="narrow">Actions</th>', '<th class="narrow"></th>'),
        ('<td class="actions narrow">.*?</td>', f'<td class="narrow">{_TRANSCRIPT}</td>'),
        (r"url_for_single_job_view\(d.id\)", "d.url"),
        ("Failed <%=", "Ended <%="),
    ],
    "job.html": [
        ('<span class="col-2">.*?</span>', ""),
        ("<p><strong>Result</strong>.*?</span>", f"<p>{_TRANSCRIPT}</p></span>"),
        ("Exception Info", "Why it ended"),
        ('<span class = "row col-12">.*?</span>', r"<% if (d.exc_info) { %>\g<0><% } %>"),
    ],
    "workers.html": [(r"d.current_job.call_string", "d.current_job.description")],
    "scripts/jobs.js": [(r"\$\('#select-queue'\).on\('\w+'.*?\}\);", "")],
    "scripts/dashboard.js": [
        # This asks an address that does not exist.
        (r"api.getRqInstances\(", "(() => {})("),
    ],
}


def use_mended_templates(app: Flask) -> None:
    def template(path: str) -> str | None:
        folder, _, name = path.partition("/")
        if folder != "rq_dashboard":
            return None
        source: str = web.blueprint.jinja_loader.get_source(app.jinja_env, path)[0]
        for pattern, mended in CHANGES.get(name, ()):
            source = re.sub(pattern, mended, source, flags=re.DOTALL)
        # `<%=` inserts markup, and a job's text can quote the owner's or an agent's words.
        return re.sub(r"<%=(?! \$\('<div/>'\)\.text)", "<%-", source)

    app.jinja_env.loader = ChoiceLoader(
        [FunctionLoader(template), app.create_global_jinja_loader()]
    )
