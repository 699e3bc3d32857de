"""The chat's commands. Every module here is found by itself, and registers its own:

    @command("pause", "menu-pause")
    def pause(tx: Tx, argument: str) -> str | None: ...

The second argument is the phrase that describes it in Telegram's menu. A returned text is sent
as the reply, without sound. A `Refused` undoes the command, and its sentence is the reply.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from hq_core.chat.topics import current_topic
from hq_core.goals.routing import goal_for
from hq_core.goals.tables import Goal
from hq_core.storage.database import Database, Tx

Quick = Callable[[Tx, str], str | None]
Slow = Callable[[Database, str], str | None]


@dataclass(frozen=True)
class Command:
    name: str
    description: str | None  # None keeps it out of the menu
    run: Callable[[Any, str], str | None]
    is_slow: bool


_registered: dict[str, Command] = {}


def command(name: str, description: str | None) -> Callable[[Quick], Quick]:
    """It runs inside the door's write transaction."""

    def register(run: Quick) -> Quick:
        _registered[name] = Command(name, description, run, is_slow=False)
        return run

    return register


def slow_command(name: str, description: str | None) -> Callable[[Slow], Slow]:
    """It runs in a thread, holds nothing up, and opens its own transactions."""

    def register(run: Slow) -> Slow:
        _registered[name] = Command(name, description, run, is_slow=True)
        return run

    return register


@cache
def all_commands() -> dict[str, Command]:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return _registered


def asked_goal(tx: Tx) -> Goal:
    """The goal of the topic in which the command was typed, or else the current one."""
    return tx.get_one(Goal, goal_for(tx, "", current_topic(), None))
