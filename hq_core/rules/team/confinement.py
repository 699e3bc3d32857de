"""A tact that has read an outside event can change only that event's own work.

Events are decided in tacts of their own. Any other tact sees no text that came of an event,
unless it asks for it, and from then on it is confined too.
"""

from collections.abc import Sequence

from hq_core.base.errors import Refused
from hq_core.base.limits import EVENT_PARTS
from hq_core.base.storage.database import Tx
from hq_core.model.tasks import Origin, Task
from hq_core.model.team import Run
from hq_core.records.tasks.graph import children_of, lineage_of

# All that a confined tact may call. A tool that is not named here is safe by default.
CONFINED_TOOLS = frozenset(
    {
        *("specify", "create_task", "answer", "fold", "cancel", "plan", "ask_owner"),
        *("accept", "return_task", "recheck", "ask_waiver", "ask_review", "offer_action"),
        *("show_task", "browse", "lookup", "mcp_tools", "mcp_call"),
    }
)
_WHY = "This tact has read text from outside, so it cannot"
_INSTEAD = "If the owner wants that, ask them to say it in a new message that is no reply."


def source_behind(tx: Tx, item: Task) -> int | None:
    """The source of an item, or of the work that the owner's item is about."""
    if item.source_id or not item.about_id:
        return item.source_id
    return tx.get_one(Task, item.about_id).source_id


def confine(tx: Tx, tact: Run, source_id: int, tasks: Sequence[Task]) -> None:
    """Leaves the tact these tasks, the event work that they belong to, and its parts.

    What the tact writes on them may echo the event, so they count as the source's from now on.
    """
    reach, found = set[int](), list(tasks)
    for task in found:
        task.source_id = task.source_id or source_id
        reach.add(task.id)
        above = (tx.get_one(Task, each) for each in (task.parent_id, task.about_id) if each)
        found += [each for each in above if each.source_id and each.id not in reach]
    tact.confined_to = sorted(reach.union(tact.confined_to or ()))


def confine_on_reading(tx: Tx, tact: Run, task: Task, undecided: Sequence[Task]) -> None:
    """Call it before a tact is shown a task whole."""
    if tact.source_id:
        if task.source_id != tact.source_id:
            raise Refused(f"{task.name} did not come from this source, so it is closed to you.")
    elif source_id := source_behind(tx, task):
        if undecided[1:]:
            raise Refused(
                f"{task.name} holds text from outside, after which you can change little else. "
                f"Of {', '.join(each.name for each in undecided)}, first decide all but the one "
                "that needs it. If several do, end your turn, and each will come alone."
            )
        if undecided and _is_answered_to_other_work(tx, undecided[0]):
            raise Refused(
                f"{task.name} holds text from outside, and your answer to {undecided[0].name} "
                "goes to other work: decide that without it."
            )
        confine(tx, tact, source_id, [*undecided, task] if task.source_id else undecided)


def _is_answered_to_other_work(tx: Tx, item: Task) -> bool:
    """The answer to a role's question or to a notice is a comment on the task that it is about."""
    return bool(item.about_id) and item.origin is not Origin.OWNER and not source_behind(tx, item)


def require_in_reach(tx: Tx, tact: Run, task: Task) -> None:
    if tact.confined_to is None:
        return
    lineage = (each.id for each in lineage_of(tx, task) if each.source_id)
    if set(tact.confined_to).isdisjoint(lineage):
        raise Refused(f"{_WHY} change {task.name}, which is other work. {_INSTEAD}")


def require_tool(tact: Run, tool: str) -> None:
    if tact.confined_to is not None and tool not in CONFINED_TOOLS:
        raise Refused(f"{_WHY} use {tool}. {_INSTEAD}")


def require_room_for_part(tx: Tx, tact: Run, parent: Task | None) -> None:
    """Each new task stays tied to its event, and one event cannot fill the board."""
    if tact.confined_to is None:
        return
    if parent is None:
        raise Refused(f"{_WHY} make a task with no `parent`: name the item, or specify it.")
    family = lineage_of(tx, parent)[:1]
    for each in family:
        family += children_of(tx, each)
    if len(family) > EVENT_PARTS:
        raise Refused(f"Work from outside has at most {EVENT_PARTS} parts: ask the owner.")
