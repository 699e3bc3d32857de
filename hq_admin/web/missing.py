"""The page for an address that leads nowhere."""

from flask import Response

from hq_admin.web.frame import reading, show
from hq_admin.web.guard import plain
from hq_core.base.errors import Refused, Unavailable
from hq_core.records.chat.language import translated
from hq_core.records.goals.find_goal import find_goal


def missing(cause: Exception) -> Response:
    why = str(cause) if isinstance(cause, Refused) else ""
    try:
        with reading() as tx:
            response = show(tx, "missing", find_goal(tx), why=translated(tx, why))
    except Unavailable:
        return plain(why or "There is no such page.", 404)
    response.status_code = 404
    return response
