"""The actions and lookups that the owner has defined."""

import re
import shlex
from collections.abc import Sequence
from typing import Any

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.actions import Command, Kind
from hq_core.model.delivery import Surface
from hq_core.records.actions.definition import COMMIT, FILES, Definition, validate_definition

IN_USE = Command.removed_at.is_(None)


def add_command(
    tx: Tx,
    kind: Kind,
    name: str,
    definition: Definition,
    surface: Surface | None = None,
    *,
    after_landing: bool = False,
) -> Command:
    require_free_name(tx, name)
    validate_definition(definition)
    if kind is Kind.LOOKUP and (definition.uses(COMMIT) or definition.uses(FILES)):
        raise Refused("A lookup sees no agent's work: leave out {commit} and {files}.")
    if surface is None and (after_landing or definition.uses(COMMIT)):
        raise Refused("It acts on a commit: name the surface with --surface.")
    if after_landing and (definition.arguments or definition.uses(FILES)):
        raise Refused("After a merge nobody gives arguments or files: use only {commit}.")
    command = Command(
        kind=kind,
        name=name,
        definition=definition.model_dump(),
        surface_id=surface.id if surface else None,
        after_landing=after_landing,
    )
    tx.add(command)
    tx.flush()
    return command


def require_free_name(tx: Tx, name: str) -> None:
    if not re.fullmatch(r"\w[\w.-]{0,39}", name):
        raise Refused(f"{name!r} cannot be its name: use up to 40 letters, digits and dashes.")
    if twin := tx.scalar(select(Command).where(IN_USE, Command.name == name)):
        raise Refused(f"{name} exists: to change it, `hq {twin.kind} remove {name}` first.")


def commands(tx: Tx, kind: Kind) -> Sequence[Command]:
    return tx.scalars(select(Command).where(IN_USE).filter_by(kind=kind).order_by("name")).all()


def find_command(tx: Tx, kind: Kind, name: str) -> Command:
    if command := tx.scalar(select(Command).where(IN_USE).filter_by(kind=kind, name=name)):
        return command
    known = "; ".join(described(each) for each in commands(tx, kind))
    fix = f"choose from {known}" if known else f"the owner defines one with `hq {kind} add`"
    raise Refused(f"There is no {kind} {one_line(name, 40)!r}: {fix}.")


def definition_of(command: Command) -> Definition:
    return Definition.model_validate(command.definition)


def signature(command: Command) -> str:
    return f"{command.name}({', '.join(definition_of(command).arguments)})"


def described(command: Command) -> str:
    about = one_line(definition_of(command).about, 600)
    return f"{signature(command)}: {about}" if about else signature(command)


def listing(tx: Tx, kind: Kind) -> list[dict[str, Any]]:
    rows = []
    for command in commands(tx, kind):
        definition = definition_of(command)
        surface = tx.get(Surface, command.surface_id) if command.surface_id else None
        rows.append(
            definition.model_dump(exclude={"words"})
            | {
                "name": command.name,
                "command": str(definition.outlet or shlex.join(definition.words)),
                "check": shlex.join(definition.check),
                "secrets": ", ".join(definition.secrets.values()),
                "surface": surface.name if surface else None,
                "after_merge": command.after_landing,
            }
        )
    return rows
