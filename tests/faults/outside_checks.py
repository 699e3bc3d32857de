"""What must hold of events, of whatever needs a tap, and of secrets."""

import subprocess
from collections import Counter

from sqlalchemy import select, text

from hq_core.base.settings import Settings
from hq_core.base.storage.base import Base
from hq_core.base.storage.named_secrets import setting_of
from hq_core.base.storage.vault import open_vault
from hq_core.model.chat import Message
from hq_core.model.delivery import Operation, Stage
from hq_core.model.jobs import JobKind
from hq_core.model.sources import OutsideEvent
from hq_core.model.tasks import Task
from tests.faults.outside import MARK

ONCE_ONLY = (JobKind.ACTION, JobKind.MCP_CALL)


def events(flow, tx):
    filed = Counter(tx.scalars(select(OutsideEvent.key)))
    yield from (
        f"{key} was filed {filed[key]} times" for key in flow.outside.events if filed[key] != 1
    )
    items = tx.scalars(select(Task.id).where(Task.source_id.is_not(None))).all()
    if len(items) != len(flow.outside.events):
        yield f"{len(flow.outside.events)} events have {len(items)} items"


def taps(flow, tx):
    """An effect comes only after a yes, and once. If it does not come, the owner is told."""
    owner, effects = flow.owner, flow.outside.effects(tx)
    said = tx.scalars(select(Message.text)).all()
    stages = {mark: [] for mark in owner.answers}
    for operation in tx.scalars(select(Operation).where(Operation.kind.in_(ONCE_ONLY))):
        stages.setdefault(MARK.search(str(operation.arguments))[0], []).append(operation.stage)
        is_told = any(operation.name in each and "is unknown" in each for each in said)
        if operation.stage is Stage.UNKNOWN and not is_told:
            yield f"the owner was not told that the outcome of {operation.name} is unknown"
    yield from (f"{mark} took effect before its tap" for mark in owner.too_early)
    yield from (f"{mark} was never offered" for mark in flow.offered - owner.answers.keys())
    for mark in effects.keys() | owner.answers.keys():
        ends = set(stages.get(mark, ()))
        if not owner.answers.get(mark):
            allowed = {0}
        elif Stage.UNKNOWN in ends:
            allowed = {0, 1}
        else:
            allowed = {0} if ends == {Stage.FAILED} else {1}
        if effects[mark] not in allowed:
            yield f"{mark} took effect {effects[mark]} times, and HQ has it as {sorted(ends)}"
    installed = Counter(MARK.search(each)[0] for each in said if each.startswith("Installed:"))
    for mark in (mark for mark, times in installed.items() if times > len(owner.buttons[mark])):
        yield f"{mark} was installed more often than it was tapped"


def secrets(flow, tx):
    """Each value is in the vault, and in no table, file, log, message or request to the model."""
    world, typed = flow.world, flow.owner.secrets
    vault = open_vault(tx, Settings(home=world.home, vault_key=""))
    tables = [tx.execute(text(f'SELECT * FROM "{name}"')).all() for name in Base.metadata.tables]
    places = {
        "a table": str([[tuple(row) for row in table] for table in tables]),
        "a message": str(flow.chat.calls),
        "a request to the model": str([talk.requests for talk in flow.model.conversations]),
    }
    deleted = {int(f["message_id"]) for method, f in flow.chat.calls if method == "deleteMessage"}
    for name, message in typed.items():
        if vault.get(setting_of(name)) != message["text"]:
            yield f"the secret {name} was lost"
        if message["message_id"] not in deleted:
            yield f"the secret {name} stays in the chat"
        yield from (f"{name} is in {place}" for place in places if message["text"] in places[place])
    # This takes in the logs, and the files of Postgres and Redis.
    values = "\n".join(message["text"] for message in typed.values())
    search = ["grep", "-rlsFf", "-", "--devices=skip", world.folder]
    found = subprocess.run(search, input=values, text=True, capture_output=True).stdout
    yield from (f"a secret is in {file}" for file in found.splitlines())
