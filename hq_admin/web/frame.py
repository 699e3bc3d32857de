"""What each of HQ's own pages has around it: a transaction, the goal, the owner's language."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from flask import Response, abort, current_app, render_template, request

from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.records.chat.language import language, phrase
from hq_core.records.chat.time_zone import owner_time
from hq_core.records.goals.find_goal import active_goals, find_goal

LAST_PAGE = 1_000_000
# Unlike rq-dashboard, these pages run no script that stands in the page itself.
POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


@contextmanager
def reading() -> Iterator[Tx]:
    with current_app.config["DATABASE"]().read() as tx:
        yield tx


def asked_goal(tx: Tx) -> Goal:
    return find_goal(tx, request.args.get("goal") or None)


def page_number(default: int = 1) -> int:
    number = request.args.get("page", default, int)
    return number if 1 <= number <= LAST_PAGE else abort(404)


def show(tx: Tx, template: str, goal: Goal, **values: object) -> Response:
    """An open page asks again every few seconds, and is sent nothing while it is unchanged."""
    response = Response(
        render_template(
            f"{template}.html",
            _=partial(phrase, tx),
            language=language(tx),
            now=owner_time(tx),
            goal=goal,
            goals=[each.name for each in active_goals(tx)],
            **values,
        ),
        headers={"Content-Security-Policy": POLICY, "Cache-Control": "no-store"},
    )
    response.add_etag()
    response.make_conditional(request)
    return response
