"""The chat's commands. Every module here is found by itself, and registers its own:

    @command("pause", "menu-pause")
    def pause(tx: Tx, argument: str) -> str | None: ...

The second argument is the phrase that describes it in Telegram's menu. A returned text is sent
as the reply, without sound. A `Refused` undoes the command, and its sentence is the reply.
"""

import pkgutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Database, Tx
from hq_core.model.goals import Goal
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.topics import current_topic
from hq_core.records.goals.message_goal import goal_for
from hq_core.rules.inbox.destination import task_of_message

Quick = Callable[[Tx, str], str | None]
Slow = Callable[[Database, str], str | None]


@dataclass(frozen=True)
class Command:
    name: str
    description: str | None  # None keeps it out of the menu
    run: Callable[[Any, str], str | None]
    is_slow: bool


FIRST_IN_MENU = ("board", "task", "find", "cancel")
LAST_IN_MENU = ("surfaces", "settings", "help")

_registered: dict[str, Command] = {}
_reply_to: ContextVar[int | None] = ContextVar("reply_to", default=None)


def command(name: str, description: str | None) -> Callable[[Quick], Quick]:
    """Registers a command that runs inside the door's write transaction."""

    def register(run: Quick) -> Quick:
        _registered[name] = Command(name, description, run, is_slow=False)
        return run

    return register


def slow_command(name: str, description: str | None) -> Callable[[Slow], Slow]:
    """Registers a command that runs in a thread and opens its own transactions."""

    def register(run: Slow) -> Slow:
        _registered[name] = Command(name, description, run, is_slow=True)
        return run

    return register


@cache
def all_commands() -> dict[str, Command]:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return _registered


def refuse_argument(tx: Tx, usage: str, argument: str) -> None:
    """For words that a command has no use for. `usage` is the command without them."""
    if argument.strip():
        raise Refused(phrase(tx, "command-stray-words", usage=usage, words=argument))


def asked_goal(tx: Tx) -> Goal:
    """The goal of the topic in which the command was typed, or else the current one."""
    return tx.get_one(Goal, goal_for(tx, "", current_topic(), None))


def replied_task(tx: Tx) -> Task | None:
    """The task of the message to which the command is a reply."""
    message_id = _reply_to.get()
    return task_of_message(tx, message_id) if message_id else None


@contextmanager
def replying_to(message_id: int | None) -> Iterator[None]:
    before = _reply_to.set(message_id)
    try:
        yield
    finally:
        _reply_to.reset(before)


def menu(tx: Tx) -> dict[str, str]:
    commands = all_commands()
    others = sorted(commands.keys() - {*FIRST_IN_MENU, *LAST_IN_MENU})
    listed = [commands.get(name) for name in (*FIRST_IN_MENU, *others, *LAST_IN_MENU)]
    return {each.name: phrase(tx, each.description) for each in listed if each and each.description}
