"""The factual ledger: the few facts about a task with which every tact and successor starts."""

from dataclasses import dataclass

from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Operation
from hq_core.model.steering import Packet
from hq_core.model.tasks import Task
from hq_core.records.delivery.operations import operations_of
from hq_core.records.delivery.snapshots import latest_snapshot
from hq_core.rules.steering.packets import packet_in_force


@dataclass(frozen=True)
class Ledger:
    controller: str | None
    commit: str | None
    last_operation: Operation | None
    in_flight: list[Operation]
    packet: Packet | None


def ledger_of(tx: Tx, task: Task) -> Ledger:
    snapshot, operations = latest_snapshot(tx, task), operations_of(tx, task)
    return Ledger(
        controller=task.controller,
        commit=snapshot.tip if snapshot else None,
        last_operation=next((each for each in reversed(operations) if each.settled_at), None),
        in_flight=[each for each in operations if each.settled_at is None],
        packet=packet_in_force(tx, task.id),
    )
