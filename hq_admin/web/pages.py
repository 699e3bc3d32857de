"""HQ's own pages. All of them only read."""

from flask import Blueprint, Response, abort, current_app, request
from sqlalchemy import select

from hq_admin.tasks.diffs import Diffs
from hq_admin.web.frame import asked_goal, page_number, reading, show
from hq_admin.web.guard import plain
from hq_core.base.errors import HQError, Refused
from hq_core.model.goals import Goal
from hq_core.model.lanes import Lane
from hq_core.model.tasks import Task
from hq_core.model.team import Activity
from hq_core.records.tasks.records import find_task
from hq_core.records.team.batches import tasks_of_runs
from hq_core.records.team.runs import find_run
from hq_core.views.board.archive import newest_runs, transcript_length, transcript_of
from hq_core.views.board.dossier import dossier_of
from hq_core.views.board.graph import graph_of
from hq_core.views.board.rails import rails_of
from hq_core.views.board.report import graph_caption
from hq_core.views.board.search import find_tasks
from hq_core.views.board.view import board_of, cards_in
from hq_core.views.budgets.costs import costs_view
from hq_core.views.budgets.report import breakdowns, headlines

CARDS = 5
LANE_CARDS = 20
GRAPH_NODES = 40
ROWS = 50
TRANSCRIPT_LINES = 100

pages = Blueprint("pages", __name__)


@pages.get("/")
def board() -> Response:
    with reading() as tx:
        goal = asked_goal(tx)
        return show(tx, "board", goal, board=board_of(tx, goal, CARDS))


@pages.get(f"/lanes/<any({', '.join(Lane)}):name>")
def lane(name: str) -> Response:
    with reading() as tx:
        goal, page = asked_goal(tx), page_number()
        cards = cards_in(tx, goal, Lane(name), LANE_CARDS, (page - 1) * LANE_CARDS)
        count = board_of(tx, goal, 0).lanes[Lane(name)].count
        more = page * LANE_CARDS < count
        return show(tx, "lane", goal, lane=name, cards=cards, count=count, page=page, more=more)


@pages.get("/graph")
def graph() -> Response:
    with reading() as tx:
        around = find_task(tx, name) if (name := request.args.get("around")) else None
        goal = tx.get_one(Goal, around.goal_id) if around else asked_goal(tx)
        nodes = graph_of(tx, goal, GRAPH_NODES, around)
        caption = graph_caption(tx, len(nodes), board_of(tx, goal, 0).left)
        return show(tx, "graph", goal, nodes=nodes, rails=rails_of(nodes), caption=caption)


@pages.get("/find")
def find() -> Response:
    # A search first brings its index up to date.
    with current_app.config["DATABASE"]().write_unlocked() as tx:
        goal, query = asked_goal(tx), request.args.get("q", "")
        try:
            found, refusal = find_tasks(tx, None, query, ROWS), ""
        except Refused as why:
            found, refusal = [], str(why)
        return show(tx, "find", goal, query=query, found=found, refusal=refusal)


@pages.get("/tasks/<name>")
def task(name: str) -> Response:
    with reading() as tx:
        found = find_task(tx, name)
    try:
        diff, trouble = _diff(found), ""
    except HQError as why:
        diff, trouble = "", str(why)
    with reading() as tx:
        found = find_task(tx, name)
        goal, view = tx.get_one(Goal, found.goal_id), dossier_of(tx, found, ROWS)
        return show(tx, "task", goal, task=view, diff=diff, trouble=trouble)


@pages.get("/tasks/<name>/diff")
def diff(name: str) -> Response:
    with reading() as tx:
        found = find_task(tx, name)
    return Response(_diff(found), mimetype="text/plain")


@pages.get("/runs")
def runs() -> Response:
    with reading() as tx:
        goal, page = asked_goal(tx), page_number()
        rows = newest_runs(tx, goal.id, ROWS + 1, (page - 1) * ROWS)
        tasks, more = tasks_of_runs(tx, [run for run, _ in rows]), len(rows) > ROWS
        return show(tx, "runs", goal, runs=rows[:ROWS], tasks=tasks, page=page, more=more)


@pages.get("/runs/<name>")
def run(name: str) -> Response:
    """A live run opens at its newest lines."""
    with reading() as tx:
        found = find_run(tx, name)
        last = max(1, -(-transcript_length(tx, found) // TRANSCRIPT_LINES))
        page = page_number(1 if found.ended_at else last)
        lines = transcript_of(tx, found, TRANSCRIPT_LINES, (page - 1) * TRANSCRIPT_LINES)
        goal = tx.get_one(Goal, found.goal_id)
        tasks, more = tasks_of_runs(tx, [found])[found.id], page < last
        return show(tx, "run", goal, run=found, tasks=tasks, lines=lines, page=page, more=more)


@pages.get(f"/lines/<int(max={2**63 - 1}):number>")
def line(number: int) -> Response:
    with reading() as tx:
        text = tx.scalar(select(Activity.text).filter_by(id=number))
    return abort(404) if text is None else plain(text, 200)


@pages.get("/costs")
def costs() -> Response:
    with reading() as tx:
        goal = asked_goal(tx)
        view = costs_view(tx, goal.id)
        lists = list(breakdowns(tx, view).items())[1:]
        return show(tx, "costs", goal, costs=view, lines=headlines(tx, view), lists=lists)


def _diff(task: Task) -> str:
    diffs: Diffs = current_app.config["DIFFS"]()
    return diffs.of(task)
