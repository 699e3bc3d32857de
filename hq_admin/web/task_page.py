"""A task's page, which is also where its change is reviewed."""

from functools import lru_cache
from io import BytesIO

from flask import Blueprint, Response, abort, current_app, send_file
from markupsafe import Markup

from hq_admin.tasks.diffs import Diffs
from hq_admin.web.frame import POLICY, reading, show
from hq_core.base.errors import HQError
from hq_core.base.storage.blobs import load_blob
from hq_core.model.goals import Goal
from hq_core.model.tasks import CLOSED, Task
from hq_core.records.chat.questions import open_questions
from hq_core.records.delivery.recipe import Recipe
from hq_core.records.delivery.snapshots import latest_snapshot
from hq_core.records.delivery.submissions import submission_of
from hq_core.records.tasks.records import find_task
from hq_core.views.board.dossier import dossier_of
from hq_core.views.board.view import as_asked
from hq_core.views.review.change import ShownChange, files_in, submitted_change
from hq_core.views.review.lines import is_too_long, lines_html
from hq_core.views.review.review import (
    STATIC,
    TEMPLATES,
    attached_to,
    review_of,
    standing_submission,
)

ROWS = 50
# This much of the diff comes with the page. The other files are fetched as the reader nears them.
FIRST_CHARACTERS = 12_000
SHORT_COMMIT = 12

review = Blueprint(
    "review", __name__, template_folder=TEMPLATES, static_folder=STATIC, static_url_path="/review"
)
# An open page asks again every few seconds.
first_lines_html = lru_cache(maxsize=128)(lines_html)


@review.get("/tasks/<name>")
def task(name: str) -> Response:
    with reading() as tx:
        found = find_task(tx, name)
    try:
        change, trouble = _change(found), ""
    except HQError as why:
        change, trouble = ShownChange("", []), str(why)
    with reading() as tx:
        shown, found = found.submission_id, find_task(tx, name)
        # A button must be for the commit on this page, even if another has just taken its place.
        asked = [q for q in open_questions(tx, found) if q.data.get("submission") in (None, shown)]
        base, extras = f"/tasks/{found.name}", review_of(tx, found)
        attached = extras.attached if extras else []
        return show(
            tx,
            "task",
            tx.get_one(Goal, found.goal_id),
            task=dossier_of(tx, found, ROWS),
            questions=[as_asked(question) for question in asked],
            is_closed=found.state in CLOSED,
            is_stopped=found.stopped,
            review=extras,
            change=change,
            trouble=trouble,
            lines=_first_lines(change),
            partial_files={
                n for n, file in enumerate(change.files) if file.is_cut or is_too_long(file.hunks)
            },
            addresses={each.blob: f"{base}/attached/{each.blob}" for each in attached},
            base=base,
        )


@review.get("/tasks/<name>/commits/<commit>/<int:place>")
def file_lines(name: str, commit: str, place: int) -> Response:
    with reading() as tx:
        found = find_task(tx, name)
    change = _change(found)
    if change.commit[:SHORT_COMMIT] != commit or place >= len(change.files):
        abort(404)
    file = change.files[place]
    headers = {"Content-Security-Policy": POLICY, "Cache-Control": "no-store"}
    return Response(lines_html(file.facts.path, file.hunks), headers=headers)


@review.get("/tasks/<name>/attached/<blob>")
def attachment(name: str, blob: str) -> Response:
    """An agent made the file, so it is a picture or a download, and never a page of this site."""
    with reading() as tx:
        submission = submission_of(tx, find_task(tx, name)) or abort(404)
        file = next((f for f in attached_to(tx, submission) if f.blob == blob), None) or abort(404)
        content = BytesIO(load_blob(tx, blob))
    response = send_file(
        content,
        file.picture_type or "application/octet-stream",
        as_attachment=not file.picture_type,
        download_name=" ".join(file.name.split()),
    )
    response.headers["Content-Security-Policy"] = "sandbox"
    response.headers["Cache-Control"] = "private, max-age=3600"
    return response


@review.get("/tasks/<name>/diff")
def diff(name: str) -> Response:
    with reading() as tx:
        found = find_task(tx, name)
        submission = standing_submission(tx, found)
        text = submission.diff if submission else None
    return Response(_diffs().of(found) if text is None else text, mimetype="text/plain")


def _change(task: Task) -> ShownChange:
    with reading() as tx:
        if submission := standing_submission(tx, task):
            return submitted_change(submission)
        snapshot = latest_snapshot(tx, task)
    return ShownChange(snapshot.tip if snapshot else "", files_in(_diffs().of(task), Recipe()))


def _first_lines(change: ShownChange) -> dict[int, Markup]:
    lines, room = {}, FIRST_CHARACTERS
    for place, file in enumerate(change.files):
        if file.starts_open and file.hunks:
            if (room := room - len(file.hunks)) < 0:
                break
            lines[place] = first_lines_html(file.facts.path, file.hunks)
    return lines


def _diffs() -> Diffs:
    diffs: Diffs = current_app.config["DIFFS"]()
    return diffs
