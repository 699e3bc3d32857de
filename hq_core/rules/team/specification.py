"""Turning words into work: a specification in five parts, and a role."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from hq_core.base.errors import Refused
from hq_core.base.limits import TITLE_CHARACTERS, TOOL_ARGUMENT_CHARACTERS
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER, Actor
from hq_core.model.delivery import Surface
from hq_core.model.steering import Level
from hq_core.model.tasks import CLOSED, PARTS, CommentKind, Origin, State, Task
from hq_core.records.actions.lookups import holds_private_data
from hq_core.records.delivery.base_branches import require_writable
from hq_core.records.delivery.operations import withdraw_operations
from hq_core.records.delivery.surfaces import find_surface
from hq_core.records.inbox.owner_input import owner_input
from hq_core.records.tasks.graph import (
    add_blocker,
    blockers_of,
    children_of,
    has_unclosed_child,
    recount,
)
from hq_core.records.tasks.records import add_comment, comments_of, file_task, find_task, record
from hq_core.records.tasks.transitions import Move, move
from hq_core.records.team.roles import role_for_work
from hq_core.rules.delivery.acceptance import spend_round
from hq_core.rules.steering.revisions import announce_revision

Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=TOOL_ARGUMENT_CHARACTERS)
]

NEEDED = ("title", "role", *PARTS)
REOPENING = {State.REVIEW: Move.RETURN, State.ACCEPTED: Move.REWORK, State.DONE: Move.REOPEN}


class Revision(BaseModel):
    """What is left out stays as it is."""

    title: Text | None = None
    role: Text | None = None
    outcome: Text | None = None
    boundaries: Text | None = None
    sources: Text | None = None
    deliverable: Text | None = None
    done_when: Text | None = None
    surface: str | None = None
    branch: str | None = None
    priority: int | None = Field(None, ge=0, le=4)
    blocked_by: Sequence[str] = ()


class Specification(Revision):
    title: Text
    role: Text
    outcome: Text
    boundaries: Text
    sources: Text
    deliverable: Text
    done_when: Text


def specify(
    tx: Tx,
    task: Task,
    producer: Actor,
    spec: Revision,
    *,
    for_owner: bool = False,
    level: Level = Level.RED,
) -> None:
    """Specifies a task, or revises it.

    Only new words of the owner's (`for_owner`) reopen work without a return. `level` says how soon
    a working role hears of the change.
    """
    if has_unclosed_child(tx, task):
        raise Refused(f"{task.name} was split: revise its children, or add one with create_task.")
    if task.state in REOPENING and not for_owner:
        raise Refused(
            f"{task.name} is in {task.state} and the owner has said nothing new about it. "
            "If they have, fold that message into it first. "
            "Otherwise use return_task for work in review, or create_task for more work."
        )
    if task.role is None and (missing := [name for name in NEEDED if not getattr(spec, name)]):
        raise Refused(
            f"{task.name} has no specification yet, so it also needs: {', '.join(missing)}. "
            "Call again with every field."
        )
    before = {part: getattr(task, part) for part in PARTS}
    _apply(tx, task, spec)
    changed = [part for part in PARTS if getattr(task, part) != before[part]]
    if task.state is State.WORKING:
        record(tx, task, producer, "revised")
        if changed or for_owner:
            announce_revision(tx, task, producer, changed, level)
    elif task.state is State.OPEN:
        record(tx, task, producer, "revised")
    elif task.state in REOPENING:
        withdraw_operations(tx, task)
        move(tx, task, REOPENING[task.state], producer, "the owner wants a change")
        add_comment(
            tx, task, producer, CommentKind.REVISION, "The specification changed after this point."
        )
    else:
        move(tx, task, Move.SPECIFY, producer)


def create_task(
    tx: Tx,
    goal_id: int,
    producer: Actor,
    spec: Specification,
    parent: Task | None = None,
    covers: str | None = None,
) -> Task:
    task = file_task(tx, goal_id, Origin.PRODUCER, producer, spec.title)
    if parent:
        task.covers = covers and _quoted(tx, parent, covers)
        _name_after_parts(tx, parent, spec.title)
        _split(tx, parent, producer, spec.title)
        task.parent_id, task.priority, task.stopped = parent.id, parent.priority, parent.stopped
        task.source_id = parent.source_id
        for blocker in blockers_of(tx, parent):
            if blocker.state not in CLOSED:
                add_blocker(tx, task, blocker)
    _apply(tx, task, spec)
    move(tx, task, Move.SPECIFY, producer)
    return task


def _quoted(tx: Tx, parent: Task, quote: str) -> str:
    def plain(text: str) -> str:
        return " ".join(text.casefold().split())

    said = [parent.title, parent.body, *(part.text for part in owner_input(tx, parent).parts)]
    said += [each.text for each in comments_of(tx, parent) if each.author == OWNER.name]
    if not any(plain(quote) in plain(text) for text in said):
        raise Refused(f"`covers` is not in the words of {parent.name}: quote them, or omit it.")
    return quote


def _name_after_parts(tx: Tx, whole: Task, new_part: str) -> None:
    """Until the producer names a request, its title is only the start of what the owner sent."""
    titles = [part.title for part in children_of(tx, whole)]
    so_far = one_line("; ".join(titles), TITLE_CHARACTERS)
    if whole.origin is Origin.OWNER and (whole.specified_at is None or whole.title == so_far):
        whole.title = one_line("; ".join([*titles, new_part]), TITLE_CHARACTERS)


def _split(tx: Tx, parent: Task, producer: Actor, why: str) -> None:
    if parent.snapshot_id:
        raise Refused(
            f"{parent.name} has work that a split would drop. Create the task with no parent, "
            f"and make {parent.name} wait for it."
        )
    if parent.state is State.REVIEW and parent.role is None:
        spend_round(tx, parent, producer, why)
    elif parent.state is not State.OPEN:
        move(tx, parent, Move.SPLIT, producer)
    parent.role, parent.submission_id, parent.specified_at = None, None, tx.now


def _apply(tx: Tx, task: Task, spec: Revision) -> None:
    surface_id = find_surface(tx, spec.surface).id if spec.surface else None
    begun = task.snapshot_id is not None or task.state is State.WORKING
    if spec.surface is None:
        surface_id = task.surface_id
    branch = _base_branch(tx, task, spec, surface_id)
    if begun and (surface_id, branch) != (task.surface_id, task.base_branch):
        raise Refused(f"Work on {task.name} has begun elsewhere: cancel it and create a new task.")
    is_private = surface_id is not None or (begun and holds_private_data(tx, task))
    role = role_for_work(tx, task.goal_id, spec.role or task.role or "", on_surface=is_private)
    if not role.read_only:
        require_writable(branch)
    if task.state is State.WORKING and role.name != task.role:
        raise Refused(f"{task.name} is being worked on: use hand_over to change its role.")
    for name in spec.blocked_by:
        add_blocker(tx, task, find_task(tx, name, task.goal_id))
    for part in PARTS:
        setattr(task, part, getattr(spec, part) or getattr(task, part))
    task.title, task.role = one_line(spec.title or task.title, TITLE_CHARACTERS), role.name
    task.surface_id, task.base_branch, task.specified_at = surface_id, branch, tx.now
    if task.parent_id:  # its surface decides whether a part waits for an acceptance or a merge
        recount(tx, Task.id == task.id)
    if spec.priority is not None:
        task.priority = spec.priority


def _base_branch(tx: Tx, task: Task, spec: Revision, surface_id: int | None) -> str | None:
    """The caller has seen that the branch exists, as no git runs in a transaction."""
    if not spec.branch:  # some models leave blank what they do not mean
        return task.base_branch if surface_id == task.surface_id else None
    if surface_id is None:
        raise Refused("A branch is in a repository: give its surface too, or leave `branch` out.")
    return None if spec.branch == tx.get_one(Surface, surface_id).branch else spec.branch
