"""The pages that only read."""

from flask import Blueprint, Response, abort, current_app, request
from sqlalchemy import select

from hq_admin.web.frame import asked_goal, asked_scope, page_number, reading, show
from hq_admin.web.guard import plain
from hq_core.base.errors import Refused
from hq_core.model.goals import Goal
from hq_core.model.lanes import Lane
from hq_core.model.tasks import CLOSED
from hq_core.model.team import Activity
from hq_core.records.goals.find_goal import active_goals
from hq_core.records.tasks.records import find_task
from hq_core.records.team.batches import tasks_of_runs, worst_cases
from hq_core.records.team.runs import find_run
from hq_core.views.board.archive import newest_runs, transcript_length, transcript_of
from hq_core.views.board.graph import graph_of
from hq_core.views.board.needs_owner import count_waiting, waiting_items
from hq_core.views.board.rails import rails_of
from hq_core.views.board.report import goal_marks, graph_caption
from hq_core.views.board.search import find_tasks
from hq_core.views.board.view import board_of, cards_in, counts_of, counts_of_goals
from hq_core.views.budgets.costs import costs_view
from hq_core.views.budgets.report import breakdowns, headlines

CARDS = 5
LANE_CARDS = 20
GRAPH_NODES = 40
ROWS = 50
TRANSCRIPT_STEP = 100
TRANSCRIPT_LINES = 3 * TRANSCRIPT_STEP

pages = Blueprint("pages", __name__)


@pages.get("/")
def board() -> Response:
    with reading() as tx:
        goal, only = asked_scope(tx)
        waiting = waiting_items(tx, only, CARDS if only else LANE_CARDS)
        if only:
            return show(tx, "board", goal, board=board_of(tx, goal, CARDS), waiting=waiting)
        count, standings = count_waiting(tx, None), counts_of_goals(tx, active_goals(tx))
        return show(tx, "goals", goal, waiting=waiting, count=count, standings=standings)


@pages.get(f"/lanes/<any({', '.join(Lane)}):name>")
def lane(name: str) -> Response:
    with reading() as tx:
        (goal, only), page = asked_scope(tx), page_number()
        skip, waiting, cards = (page - 1) * LANE_CARDS, [], []
        if name == Lane.OWNER:
            count, waiting = count_waiting(tx, only), waiting_items(tx, only, LANE_CARDS, skip)
        else:
            count = counts_of(tx, only or abort(404)).lanes[Lane(name)]
            cards = cards_in(tx, goal, Lane(name), LANE_CARDS, skip)
        more = page * LANE_CARDS < count
        return show(
            tx, "lane", goal,
            lane=name, cards=cards, waiting=waiting, count=count, page=page, more=more,
        )  # fmt: skip


@pages.get("/graph")
def graph() -> Response:
    with reading() as tx:
        around = find_task(tx, name) if (name := request.args.get("around")) else None
        goal = tx.get_one(Goal, around.goal_id) if around else asked_goal(tx)
        nodes, counts = graph_of(tx, goal, GRAPH_NODES, around), counts_of(tx, goal)
        left = 0 if around and around.state in CLOSED else counts.total - counts.done
        caption, rails = graph_caption(tx, len(nodes), left), rails_of(nodes)
        return show(tx, "graph", goal, nodes=nodes, rails=rails, caption=caption, around=around)


@pages.get("/find")
def find() -> Response:
    # A search first brings its index up to date.
    with current_app.config["DATABASE"]().write_unlocked() as tx:
        goal, words = asked_goal(tx), request.args.get("q", "")
        try:
            found, refusal = find_tasks(tx, None, words, ROWS + 1), ""
        except Refused as why:
            found, refusal = [], str(why)
        return show(
            tx, "find", goal, words=words, refusal=refusal,
            found=found[:ROWS], more=len(found) > ROWS, marks=goal_marks(tx),
        )  # fmt: skip


@pages.get("/runs")
def runs() -> Response:
    with reading() as tx:
        (goal, only), page = asked_scope(tx), page_number()
        rows = newest_runs(tx, only.id if only else None, ROWS + 1, (page - 1) * ROWS)
        shown = [run for run, _ in rows[:ROWS]]
        return show(
            tx, "runs", goal, runs=rows[:ROWS], page=page, more=len(rows) > ROWS,
            tasks=tasks_of_runs(tx, shown), worst_cases=worst_cases(tx, shown),
            marks={} if only else goal_marks(tx),
        )  # fmt: skip


@pages.get("/runs/<name>")
def run(name: str) -> Response:
    """It opens at its newest lines. Its address then holds the first, so new ones move nothing."""
    with reading() as tx:
        found = find_run(tx, name)
        length, start = transcript_length(tx, found), request.args.get("from", type=int)
        if at_end := start is None:
            start = length - TRANSCRIPT_STEP
        start = max(0, min(start or 0, length - 1))
        lines = transcript_of(tx, found, TRANSCRIPT_LINES, start)
        return show(
            tx, "run", tx.get_one(Goal, found.goal_id), {"from": start}, run=found, lines=lines,
            start=start, step=TRANSCRIPT_STEP, more=start + len(lines) < length, at_end=at_end,
            tasks=tasks_of_runs(tx, [found])[found.id],
            worst_case=worst_cases(tx, [found]).get(found.id),
        )  # fmt: skip


@pages.get(f"/lines/<int(max={2**63 - 1}):number>")
def line(number: int) -> Response:
    with reading() as tx:
        text = tx.scalar(select(Activity.text).filter_by(id=number))
    return abort(404) if text is None else plain(text, 200)


@pages.get("/costs")
def costs() -> Response:
    with reading() as tx:
        goal, only = asked_scope(tx)
        view = costs_view(tx, only.id if only else None)
        lists = list(breakdowns(tx, view).items())
        return show(tx, "costs", goal, costs=view, lines=headlines(tx, view), lists=lists)
