"""GitHub on loopback, over real git repositories, at the paths of GitHub Enterprise Server.

Each request and reply is validated with GitHub's OpenAPI description. What fails is in `faults`.
"""

import hashlib
import itertools
import json
import os
import re
import subprocess
import threading
import traceback
from collections import defaultdict

from flask import Flask, Response, request
from werkzeug.serving import make_server

from hq_admin.demo.scripted_model import QuietHandler
from tests.git.shop import sh
from tests.standins.openapi import Endpoint, description, filled

TOKEN, READERS_TOKEN = "stand-in-token-of-the-owner-000000", "stand-in-token-of-a-reader-0000000"
WRITERS = ("owner", "colleague")
WHEN = "2030-03-04T09:00:00Z"
ROUTES = {}


def route(method, path):
    def register(handler):
        ROUTES[method, "/repos/{owner}/{repo}" + path] = handler
        return handler

    return register


class Repository:
    """A handler gives its reply, or a status and its reply."""

    def __init__(self, site, folder):
        self.site, self.folder, self.ids = site, folder, itertools.count(1)
        self.url = f"{site}/owner/{folder.stem}"
        self.pulls, self.issues, self.logs = {}, [], {}
        self.statuses, self.runs = defaultdict(dict), defaultdict(dict)
        self.workflow_runs = defaultdict(list)
        self.reviews, self.inline, self.comments = (defaultdict(list) for _ in range(3))
        self.events = defaultdict(list)
        self.methods = {"merge", "squash", "rebase"}
        self.needs_base = self.needs_approval = False
        self.unweighed = 1  # how many reads of a new head give `mergeable: null`

    def git(self, script):
        return sh(self.folder, script)

    def tip(self, branch):
        return self.git(f"git for-each-ref --format='%(objectname)' refs/heads/{branch}")

    @route("GET", "")
    def read(self):
        may_push = request.authorization.token == TOKEN
        return {
            "default_branch": self.git("git symbolic-ref --short HEAD"),
            "permissions": {"admin": may_push, "push": may_push, "pull": True},
            "allow_merge_commit": "merge" in self.methods,
            "allow_squash_merge": "squash" in self.methods,
            "allow_rebase_merge": "rebase" in self.methods,
        }

    @route("GET", "/pulls")
    def list_pulls(self):
        branch = request.args["head"].removeprefix("owner:")
        return [self._summary(p) for p in self.pulls.values() if p["branch"] == branch]

    @route("POST", "/pulls")
    def open_pull(self):
        asked = request.json
        twin = any(
            p["branch"] == asked["head"] for p in self.pulls.values() if p["state"] == "open"
        )
        if twin or asked["head"] == asked["base"] or not self.tip(asked["head"]):
            return 422, {"message": "Validation Failed"}
        number = next(self.ids)
        self.pulls[number] = {
            "number": number,
            "branch": asked["head"],
            "base": asked["base"],
            "state": "open",
            "title": asked["title"],
            "body": asked["body"],
            "merged": None,
            "sha": "",
            "reads": 0,
        }
        return 201, self._summary(self.pulls[number])

    @route("GET", "/pulls/{pull_number}")
    def read_pull(self, number):
        if int(number) not in self.pulls:
            return 404, {"message": "Not Found"}
        pull = self.pulls[int(number)]
        summary = self._summary(pull)
        pull["reads"] += 1
        if pull["reads"] <= self.unweighed or pull["state"] != "open":
            return summary | {"mergeable": None, "mergeable_state": "unknown"}
        return summary | {"mergeable": True, "mergeable_state": self.state_of(pull)}

    @route("PATCH", "/pulls/{pull_number}")
    def edit_pull(self, number):
        self.pulls[int(number)] |= request.json
        return self._summary(self.pulls[int(number)])

    @route("PUT", "/pulls/{pull_number}/merge")
    def merge_pull(self, number):
        """Like GitHub, it lets an admin past a rule that asks for approvals."""
        pull, method = self.pulls[int(number)], request.json["merge_method"]
        if self._summary(pull)["state"] != "open" or self.state_of(pull) == "behind":
            return 405, {"message": "Pull Request is not mergeable"}
        if request.json.get("sha", pull["sha"]) != pull["sha"]:
            return 409, {"message": "Head branch was modified. Review and try the merge again."}
        if method not in self.methods:
            return 405, {"message": f"{method.title()} merges are not allowed on this repository."}
        return {"sha": self.merge(pull, method), "merged": True}

    def merge(self, pull, method):
        base, head = pull["base"], self._summary(pull)["head"]["sha"]
        steps = {
            "merge": f"git merge -q --no-ff -m Merge {head}",
            "squash": f"git merge -q --squash {head}; git commit -qm Squash",
            "rebase": f"git cherry-pick {base}..{head}",
        }
        pull["merged"] = self.git(
            f"rm -rf ../m; git clone -qsb {base} . ../m; cd ../m; {steps[method]}; "
            "git push -q; git rev-parse HEAD"
        ).split()[-1]
        pull["state"] = "closed"
        return pull["merged"]

    @route("GET", "/pulls/{pull_number}/reviews")
    def list_reviews(self, number):
        return self.reviews[int(number)]

    @route("GET", "/pulls/{pull_number}/comments")
    def list_inline(self, number):
        return self.inline[int(number)]

    @route("GET", "/issues/{issue_number}/comments")
    def list_comments(self, number):
        return self.comments[int(number)]

    @route("GET", "/issues")
    def list_issues(self):
        pulls = [{"number": n, "title": "A pull", "pull_request": {}} for n in self.pulls]
        return [{"created_at": WHEN} | each for each in reversed(self.issues + pulls)]

    @route("GET", "/issues/{issue_number}")
    def read_issue(self, number):
        found = (each for each in self.list_issues() if each["number"] == int(number))
        return next(found, (404, {"message": "Not Found"}))

    @route("GET", "/issues/{issue_number}/events")
    def list_events(self, number):
        return [
            filled({"$ref": f"#/components/schemas/{each['event']}-issue-event"}, each)
            for each in self.events[int(number)]
        ]

    @route("POST", "/issues/{issue_number}/comments")
    def post_comment(self, number):
        return 201, self.comment(int(number), "owner", request.json["body"])

    def comment(self, number, who, text):
        made = {"id": next(self.ids), "user": {"login": who}, "body": text, "created_at": WHEN}
        made["html_url"] = f"{self.url}/issues/{number}#issuecomment-{made['id']}"
        self.comments[number].append(made)
        for issue in self.issues:
            issue["comments"] += issue["number"] == number
        return made

    @route("GET", "/branches/{branch}")
    def read_branch(self, branch):
        return {"name": branch, "commit": {"sha": self.tip(branch)}}

    @route("GET", "/commits/{ref}/status")
    def list_statuses(self, ref):
        return {"state": "pending", "statuses": list(self.statuses[ref].values())}

    @route("GET", "/commits/{ref}/check-runs")
    def list_runs(self, ref):
        return {"total_count": len(self.runs[ref]), "check_runs": list(self.runs[ref].values())}

    @route("GET", "/actions/runs")
    def list_workflow_runs(self):
        runs = self.workflow_runs[request.args["head_sha"]]
        return {"total_count": len(runs), "workflow_runs": runs}

    @route("GET", "/actions/jobs/{job_id}/logs")
    def read_log(self, job):
        store = self.site.replace("127.0.0.1", "localhost")
        return Response(status=302, headers={"location": f"{store}/logs/{self.folder.stem}/{job}"})

    @route("GET", "/collaborators/{username}/permission")
    def read_permission(self, login):
        return {"permission": "write" if login in WRITERS else "read"}

    def _summary(self, pull):
        if pull["state"] == "open" and (tip := self.tip(pull["branch"])) != pull["sha"]:
            pull |= {"sha": tip, "reads": 0} if tip else {"state": "closed"}
        return {
            **{name: pull[name] for name in ("number", "state", "title", "body")},
            "html_url": f"{self.url}/pull/{pull['number']}",
            "head": {"sha": pull["sha"], "ref": pull["branch"]},
            "base": {"ref": pull["base"]},
            "merged_at": pull["merged"] and WHEN,
            "merge_commit_sha": pull["merged"] or "7" * 40,
        }

    def state_of(self, pull):
        if self.needs_base and self.git(f"git rev-list {pull['sha']}..{pull['base']}"):
            return "behind"
        approved = any(each["state"] == "APPROVED" for each in self.reviews[pull["number"]])
        return "blocked" if self.needs_approval and not approved else "clean"


class GitHub:
    def __init__(self, folder):
        description()  # now, as its first download would outlast a request
        self.folder, self.repositories, self.faults = folder, {}, []
        self.uploads = {}  # the content and the media type, by path
        self.counted = self.asked = 0  # a 304 is not counted against the limit
        self.limit = None  # the status and headers with which it turns every request away
        app = Flask(__name__)
        app.get("/api/v3/meta", endpoint="meta")(lambda: ({}, {"x-github-enterprise-version": "3"}))
        app.get("/logs/<name>/<int:job>")(self._log)
        app.get("/user-attachments/<path:path>")(self._upload)
        app.route("/api/v3/<path:path>", methods=["GET", "POST", "PUT", "PATCH"])(self._api)
        app.route("/owner/<path:path>", methods=["GET", "POST"])(self._git)
        self._server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=QuietHandler)
        self.url = f"http://127.0.0.1:{self._server.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def create(self, name, branch):
        sh(self.folder, f"git init -q --bare -b {branch} {name}.git")
        self.repositories[name] = Repository(self.url, self.folder / f"{name}.git")
        return self.repositories[name]

    def _log(self, name, job):
        if request.authorization:
            self.faults.append("The token followed a redirect to another host.")
        return self.repositories[name].logs[job]

    def _upload(self, path):
        if path not in self.uploads or request.authorization.token != TOKEN:
            return Response(status=404)
        return Response(self.uploads[path][0], mimetype=self.uploads[path][1])

    def _api(self, path):
        try:
            return self._answer(f"/{path}")
        except Exception:
            self.faults.append(f"{request.method} {path}: {traceback.format_exc()[-1500:]}")
            raise

    def _answer(self, path):
        ((template, handler, found),) = [
            (template, handler, found)
            for (method, template), handler in ROUTES.items()
            if method == request.method
            and (found := re.fullmatch(re.sub(r"\{\w+\}", "([^/]+)", template), path))
        ]
        endpoint, (_, name, *arguments) = Endpoint(request.method, template), found.groups()
        endpoint.check_request(request.args, request.json if request.data else None)
        self.asked += 1
        headers = {}
        if self.limit:
            given, headers = (self.limit[0], {"message": "API rate limit exceeded"}), self.limit[1]
        elif not request.authorization or request.authorization.token not in (TOKEN, READERS_TOKEN):
            given = 401, {"message": "Bad credentials"}
        elif name not in self.repositories:
            given = 404, {"message": "Not Found"}
        else:
            given = handler(self.repositories[name], *arguments)
        if isinstance(given, Response):
            return given
        status, body = given if isinstance(given, tuple) else (200, given)
        body = _page_of(body, headers)
        etag = f'W/"{hashlib.sha256(json.dumps(body).encode()).hexdigest()}"'
        if request.headers.get("if-none-match") == etag:
            return Response(status=304)
        self.counted += 1
        text = json.dumps(endpoint.reply(status, body))
        return Response(text, status, headers | {"etag": etag}, mimetype="application/json")

    def _git(self, path):
        if not request.authorization or request.authorization.password != TOKEN:
            return Response(status=401, headers={"www-authenticate": 'Basic realm="GitHub"'})
        data = request.get_data()
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "owner",
            "PATH_INFO": f"/{path}",
            "REQUEST_METHOD": request.method,
            "QUERY_STRING": request.query_string.decode(),
            "CONTENT_TYPE": request.content_type or "",
            "CONTENT_LENGTH": str(len(data)),
            "HTTP_CONTENT_ENCODING": request.headers.get("content-encoding", ""),
            "GIT_PROTOCOL": request.headers.get("git-protocol", ""),
        }
        done = subprocess.run(["git", "http-backend"], input=data, env=env, capture_output=True)
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Response(body, int(headers.pop("Status", "200")[:3]), headers)


def _page_of(body, headers):
    if isinstance(body, dict):
        lists = {"statuses", "check_runs", "workflow_runs"} & set(body)
        return body | {name: _page_of(body[name], headers) for name in lists}
    size, page = min(request.args.get("per_page", 30, int), 100), request.args.get("page", 1, int)
    if len(body) > size * page:
        headers["link"] = f'<{request.base_url}?per_page={size}&page={page + 1}>; rel="next"'
    return body[size * (page - 1) : size * page]
