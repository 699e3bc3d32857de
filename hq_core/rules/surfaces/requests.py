"""What the owner asks of a surface from the chat. A job does it, and one message shows how far."""

from typing import Any

from pydantic import BaseModel
from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Message
from hq_core.model.delivery import Surface
from hq_core.model.jobs import JobKind
from hq_core.model.surfaces import Errand, SurfaceRequest
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import edit, say
from hq_core.records.delivery.kept import is_kept
from hq_core.records.delivery.surfaces import NAME, find_surface
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.records.jobs.leases import add_job

MOST_DEATHS = 3
MAKING = (Errand.ADD, Errand.NEW)
UNASKED = (Errand.PROPOSE, Errand.VERSIONS)  # Nobody waits for these, so they show no progress.


class Wish(BaseModel, defer_build=True):
    errand: Errand
    goal_id: int
    name: str
    location: str = ""
    toolchains: tuple[str, ...] = ()
    changes: dict[str, Any] = {}  # to the recipe, made before it is checked
    first_task: str = ""  # goes to the inbox once the surface is there
    task_id: int | None = None  # whose role drafted the recipe to propose


def require_possible(tx: Tx, wish: Wish) -> None:
    if wish.errand in MAKING:
        _require_free_name(tx, wish.name)
    elif not is_kept(find_surface(tx, wish.name).location) and wish.errand is Errand.PUBLISH:
        raise Refused(phrase(tx, "surface-not-kept", name=wish.name))
    twins = select(Surface.name).filter_by(location=wish.location)
    if wish.location and (twin := tx.scalar(twins.limit(1))):
        raise Refused(phrase(tx, "surface-twin", name=twin))
    if wish.errand not in (Errand.CHECK, *UNASKED):
        for other in map(Wish.model_validate, tx.scalars(select(SurfaceRequest.wish))):
            if other.name == wish.name and other.errand in (*MAKING, wish.errand):
                raise Refused(phrase(tx, "surface-busy", name=wish.name))


def start_request(tx: Tx, wish: Wish) -> None:
    require_possible(tx, wish)
    request = SurfaceRequest(goal_id=wish.goal_id, wish=wish.model_dump(mode="json"))
    if wish.errand not in UNASKED:
        line = phrase(tx, "surface-step-waiting", name=wish.name)
        request.message_id = say(tx, line, loud=False, goal_id=wish.goal_id).id
    tx.add(request)
    tx.flush()
    _add_job(tx, request)


def show(tx: Tx, request: SurfaceRequest, text: str) -> None:
    if request.message_id:
        edit(tx, tx.get_one(Message, request.message_id), text)


def end_request(tx: Tx, request: SurfaceRequest, text: str) -> None:
    show(tx, request, text)
    tx.delete(request)
    tx.flush()


def request_lost(tx: Tx, request_id: int, ending: Ending) -> None:
    request = tx.get_one(SurfaceRequest, request_id)
    request.deaths += ending.cause is not Cause.INTERRUPTED
    if ending.cause is not Cause.OUTAGE and request.deaths < MOST_DEATHS:
        _add_job(tx, request)
        return
    line = phrase(tx, "surface-failed", name=request.wish["name"], reason=ending.reason)
    if not request.message_id:
        say(tx, line, loud=False, goal_id=request.goal_id)
    end_request(tx, request, line)


def _add_job(tx: Tx, request: SurfaceRequest) -> None:
    wish = Wish.model_validate(request.wish)
    surface_id = tx.scalar(select(Surface.id).filter_by(name=wish.name))
    add_job(tx, JobKind.SURFACE, request.id, f"{wish.errand} {wish.name}", surface_id)


def _require_free_name(tx: Tx, name: str) -> None:
    if not NAME.fullmatch(name):
        raise Refused(phrase(tx, "surface-bad-name", name=name[:70]))
    if tx.scalar(select(Surface.id).filter_by(name=name)):
        raise Refused(phrase(tx, "surface-name-taken", name=name))
