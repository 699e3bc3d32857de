"""What each edge of a list becomes: a parent, a blocker, or a plain link."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from hq_core.exchange.cycles import Pair, closing_cycles
from hq_core.exchange.records import BLOCKING, BLOCKS, PARENT, Note, Record, RecordEdge
from hq_core.exchange.report import Report
from hq_core.model.tasks import CLOSED, State

AT_REST = (State.BACKLOG, *CLOSED)


class PlannedEdge(NamedTuple):
    task_id: int
    other_id: int
    tie: RecordEdge
    record: Record

    @property
    def wait(self) -> Pair:
        """A parent waits for its child."""
        pair = self.task_id, self.other_id
        return (pair[1], pair[0]) if self.tie.kind == PARENT else pair


@dataclass
class Graph:
    states: Mapping[int, State]
    parents: dict[int, int] = field(default_factory=dict)
    blockers: set[Pair] = field(default_factory=set)

    def waits(self) -> Iterable[Pair]:
        return chain(self.blockers, ((parent, child) for child, parent in self.parents.items()))


@dataclass
class EdgePlan:
    """The edges that an import will add."""

    parents: dict[int, int] = field(default_factory=dict)
    blockers: list[Pair] = field(default_factory=list)
    links: list[PlannedEdge] = field(default_factory=list)


def plan_edges(wires: Sequence[PlannedEdge], graph: Graph, report: Report) -> EdgePlan:
    """Adds to `graph`. An edge that the graph cannot hold is kept as a link, and reported."""
    wiring = EdgePlan()

    def demote(each: PlannedEdge, reason: str) -> None:
        wiring.links.append(each)
        detail = f"{each.tie.kind} {each.tie.target}"
        report.notes.append(Note(f"{reason}, kept as a plain link", each.record.place, detail))

    parents: dict[int, PlannedEdge] = {}
    blockers: dict[Pair, PlannedEdge] = {}
    for each in wires:
        kind, (waiter, target) = each.tie.kind, each.wait
        if kind != PARENT and kind not in BLOCKING:
            wiring.links.append(each)
        elif waiter not in graph.states or target not in graph.states:
            demote(each, "an edge to a task that is now in another goal")
        elif graph.states[waiter] not in AT_REST:
            demote(each, "an edge that would hold up work under way")
        elif kind == PARENT and graph.parents.get(target) != waiter:
            if target in graph.parents or parents.setdefault(target, each) is not each:
                demote(each, "a second parent")
        elif kind != PARENT and graph.states[target] is State.CANCELLED:
            demote(each, "a blocker that was cancelled")
        elif kind != PARENT and (waiter, target) not in graph.blockers:
            blockers[waiter, target] = each
    # Parents first, so that of a parent and a blocker that contradict, the parent stays.
    for batch in (parents.values(), blockers.values()):
        cyclic = closing_cycles(graph.waits(), [each.wait for each in batch])
        for each in batch:
            if each.wait in cyclic:
                demote(each, "an edge that closes a cycle")
            elif each.tie.kind == PARENT:
                graph.parents[each.task_id] = wiring.parents[each.task_id] = each.other_id
            else:
                graph.blockers.add(pair := each.wait)
                wiring.blockers.append(pair)
                if each.tie.kind != BLOCKS:  # so that an export can give its kind back
                    wiring.links.append(each)
    report.counts.update(
        parents=len(wiring.parents), blockers=len(wiring.blockers), links=len(wiring.links)
    )
    return wiring
