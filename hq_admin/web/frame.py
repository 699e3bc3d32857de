"""What each of HQ's own pages has around it: a transaction, the goal, the owner's language."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from urllib.parse import urlencode

from flask import Response, abort, current_app, render_template, request

from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.records.chat.language import language, phrase, role_in_words, translated, who
from hq_core.records.chat.time_zone import owner_time
from hq_core.records.goals.find_goal import active_goals, find_goal

LAST_PAGE = 1_000_000
# In place of a goal's name, which always starts with a letter.
ALL_GOALS = "*"
# An open page sends this with the id of its goal, which outlasts the goal's name.
REFRESH = "HQ-Refresh"
# Unlike rq-dashboard, these pages run no script that stands in the page itself.
POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


@contextmanager
def reading() -> Iterator[Tx]:
    with current_app.config["DATABASE"]().read() as tx:
        yield tx


def asked_goal(tx: Tx) -> Goal:
    """With all goals asked for, this is the one to which links lead that need a single goal."""
    name, shown = request.args.get("goal"), request.headers.get(REFRESH, 0, int)
    if name == ALL_GOALS:
        return find_goal(tx)
    return (0 < shown < 2**63 and tx.get(Goal, shown)) or find_goal(tx, name or None)


def asked_scope(tx: Tx) -> tuple[Goal, Goal | None]:
    """The frame's goal, and the one to show. That is None for all goals."""
    goal = asked_goal(tx)
    return goal, None if request.args.get("goal") == ALL_GOALS else goal


def page_number() -> int:
    number = request.args.get("page", 1, int)
    return number if 1 <= number <= LAST_PAGE else abort(404)


def show(
    tx: Tx, template: str, goal: Goal, query: Mapping[str, object] | None = None, **values: object
) -> Response:
    """An open page asks again every few seconds, and is sent nothing while it is unchanged.

    `query` is what the page's address must hold to show the same again.
    """
    scope = ALL_GOALS if request.args.get("goal") == ALL_GOALS else goal.name
    if query is None:
        query = {**request.args, **({"goal": scope} if "goal" in request.args else {})}
    response = Response(
        render_template(
            f"{template}.html",
            _=partial(phrase, tx),
            translated=partial(translated, tx),
            who=partial(who, tx),
            role_in_words=partial(role_in_words, tx),
            language=language(tx),
            now=owner_time(tx),
            goal=goal,
            scope=scope,
            goals=[each.name for each in active_goals(tx)],
            query=f"?{urlencode(query)}" if query else "",
            **values,
        ),
        headers={"Content-Security-Policy": POLICY, "Cache-Control": "no-store"},
    )
    response.add_etag()
    response.make_conditional(request)
    return response
