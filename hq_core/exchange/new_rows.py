"""The rows that one list adds."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ARRAY, BigInteger, any_, delete, func, literal, select, update

from hq_core.base.storage.database import Tx
from hq_core.base.storage.locks import LEDGER_LOCK
from hq_core.exchange.bulk import Advance, copy_rows, text
from hq_core.exchange.edges import EdgePlan, Graph, PlannedEdge, plan_edges
from hq_core.exchange.known_records import Match, MatchKind, named
from hq_core.exchange.records import Note, Record, Remark, digest
from hq_core.exchange.report import Report
from hq_core.model.exchange import Imported, Link
from hq_core.model.tasks import CommentKind, Edge, Origin, State, Task
from hq_core.records.tasks.graph import recount

ACTOR = "import"
SHOWN = ("issue_type", "labels", "assignee", "external_ref", "close_reason")
TASKS = (
    "tasks (id, goal_id, state, origin, title, body, priority, parent_id, unmet,"
    " created_at, moved_at)"
)
HISTORY = "history (task_id, actor, what, detail, state, at)"
COMMENTS = "comments (task_id, author, kind, text, at)"
IMPORTED = "imported (goal_id, key, mark, task_id, location, taken, extras, listed_as)"
LISTED_ID_CHARACTERS = 100


class NewRows:
    def __init__(self, tx: Tx, goal_id: int, matches: Sequence[Match], report: Report) -> None:
        self._tx, self._goal_id, self._report = tx, goal_id, report
        self._now = tx.now.isoformat()
        self._new = [match for match in matches if match.fate is MatchKind.NEW]
        self._old: list[Match] = []  # those that bring something new
        self._wires: list[PlannedEdge] = []  # among new tasks
        self._old_wires: list[PlannedEdge] = []
        by_ref = {match.record.ref: match for match in reversed(matches) if match.record.ref}
        for match in matches:
            state = match.record.state.value
            names = {MatchKind.NEW: state, MatchKind.JOINED: "joined"}
            report.counts[names.get(match.fate, "known")] += 1
            if match.fate is not MatchKind.OWN:
                self._take(match, by_ref)

    @property
    def touches_old(self) -> bool:
        return bool(self._old or self._old_wires)

    def add_new(self, advance: Advance) -> None:
        states = {match.task_id: match.record.state for match in self._new}
        wiring = plan_edges(self._wires, Graph(states), self._report)
        unmet = Counter(task for task, on in wiring.blockers if states[on] is not State.DONE)
        rows = (
            (
                match.task_id, self._goal_id, record.state.value, Origin.IMPORT.value,
                text(record.title), text(record.body), record.priority,
                wiring.parents.get(match.task_id), unmet.get(match.task_id, 0),
                record.created_at or self._now,
                record.closed_at or self._now,
            )
            for match in self._new
            for record in (match.record,)
        )  # fmt: skip
        copy_rows(self._tx, TASKS, rows, advance)
        self._write(self._new, wiring, advance)

    def add_to_old(self) -> None:
        """Needs the write lock."""
        tx, ids = self._tx, ARRAY(BigInteger)
        wiring = plan_edges(self._old_wires, self._graph(), self._report)
        if wiring.links:
            known = set(tx.execute(select(Link.task_id, Link.other_id, Link.kind)))
            wiring.links = [w for w in wiring.links if (*w[:2], w.tie.kind) not in known]
        keys = literal([match.record.key for match in self._old], ARRAY(Imported.key.type))
        tx.execute(
            delete(Imported).filter_by(goal_id=self._goal_id).where(Imported.key == any_(keys))
        )
        self._write(self._old, wiring, lambda _: None)
        children, parents = (
            literal([*wiring.parents], ids),
            literal([*wiring.parents.values()], ids),
        )
        if wiring.parents:  # what a task has cost now counts toward its parent too
            tx.execute(select(func.pg_advisory_xact_lock(LEDGER_LOCK)))
        pairs = func.unnest(children, parents).table_valued("child", "parent").render_derived()
        tx.execute(update(Task).where(Task.id == pairs.c.child).values(parent_id=pairs.c.parent))
        recount(tx, Task.id == any_(literal([task for task, _ in wiring.blockers], ids)))

    def _take(self, match: Match, by_ref: dict[str, Match]) -> None:
        """Leaves on the record only the comments that have not come in before."""
        record, is_new = match.record, match.fate is MatchKind.NEW
        before = set() if is_new else set(json.loads(match.taken))
        taken, comments = set(before), []
        repeats: dict[str, int] = {}
        if match.fate is MatchKind.JOINED and record.body and not before:
            comments.append(Remark(ACTOR, f"As {self._report.location} has it:\n{record.body}"))
        for comment in record.comments:
            name = digest(comment.author, comment.text)
            repeats[name] = repeats.get(name, 0) + 1
            if (name := f"{name}{repeats[name]}") not in taken:
                taken.add(name)
                comments.append(comment)
        record.comments = comments or ()
        for tie in record.ties:
            if (other := by_ref.get(tie.target)) is None:
                reason = "a dangling edge, to a record that did not come in"
                self._report.left_out.append(Note(reason, record.place, " ".join(tie)))
            elif (name := f"{tie.kind} {other.task_id}") not in taken:
                taken.add(name)
                wires = self._wires if is_new and other.fate is MatchKind.NEW else self._old_wires
                wires.append(PlannedEdge(match.task_id, other.task_id, tie, record))
        match.taken = json.dumps(list(taken)) if taken else "[]"
        if match.fate is MatchKind.JOINED or (match.fate is MatchKind.KNOWN and taken != before):
            self._old.append(match)

    def _graph(self) -> Graph:
        if not self._old_wires:
            return Graph({})
        tasks = select(Task.id, Task.state, Task.parent_id).filter_by(goal_id=self._goal_id)
        rows = self._tx.execute(tasks).all()
        return Graph(
            {task: state for task, state, _ in rows},
            {task: parent for task, _, parent in rows if parent},
            {(task, on) for task, on in self._tx.execute(select(Edge.task_id, Edge.blocker_id))},
        )

    def _write(self, matches: Sequence[Match], wiring: EdgePlan, advance: Advance) -> None:
        tx, location = self._tx, self._report.location
        sources = (
            (
                self._goal_id,
                r.key,
                r.mark,
                m.task_id,
                location,
                m.taken,
                json.dumps(r.extras or {}),
                text(r.listed_as[:LISTED_ID_CHARACTERS].lower()) or None,
            )
            for m in matches
            for r in (m.record,)
        )
        copy_rows(tx, IMPORTED, sources, advance)
        copy_rows(tx, HISTORY, self._history(matches, wiring), advance)
        comments = (
            (
                match.task_id,
                text(said.author),
                CommentKind.IMPORTED.value,
                text(said.text),
                said.at or self._now,
            )
            for match in matches
            for said in match.record.comments
        )
        self._report.counts["comments"] += copy_rows(tx, COMMENTS, comments)
        copy_rows(tx, "edges (task_id, blocker_id)", wiring.blockers)
        links = dict.fromkeys((w.task_id, w.other_id, text(w.tie.kind)) for w in wiring.links)
        copy_rows(tx, "links (task_id, other_id, kind)", links)

    def _history(self, matches: Sequence[Match], wiring: EdgePlan) -> Iterator[tuple[Any, ...]]:
        for match in matches:
            if match.fate is not MatchKind.KNOWN:
                is_new = match.fate is MatchKind.NEW
                what, state = (
                    ("imported", match.record.state.value) if is_new else ("also listed", None)
                )
                yield match.task_id, ACTOR, what, self._source(match.record), state, self._now
        for each in wiring.links:
            detail = text(f"{each.tie.kind} {named(each.other_id)}")
            yield each.task_id, ACTOR, "linked", detail, None, self._now

    def _source(self, record: Record) -> str:
        extras = record.extras or {}
        facts = [f"; {name}: {_words(extras[name])}" for name in SHOWN if name in extras]
        return text(f"{self._report.location}, {record.place}{''.join(facts)}")


def _words(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
