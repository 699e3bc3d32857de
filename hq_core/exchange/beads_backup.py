"""A beads backup keeps edges, labels and comments in files of their own, beside the issues."""

from collections.abc import Iterable
from typing import Any

from pydantic import TypeAdapter

from hq_core.exchange.beads import Comment, Dependency, edge_of, json_lines, lenient, remark_of
from hq_core.exchange.records import Note, TaskList

EDGES, LABELS, COMMENTS = PARTS = ("dependencies.jsonl", "labels.jsonl", "comments.jsonl")
UNREAD = "events.jsonl"


@lenient
class _Row(Dependency, Comment, total=False):
    issue_id: str
    label: str


_ROW: TypeAdapter[Any] = TypeAdapter(_Row)


def add_backup_part(found: TaskList, name: str, part: TaskList, lines: Iterable[str]) -> None:
    """Adds the rows of the file `name`, which `part` stands for, to the issues in `found`."""
    records = {record.ref: record for record in found.records}
    rows: dict[str, list[Any]] = {}
    for number, row in json_lines(part, lines, _ROW):
        if (issue := row.get("issue_id", "")) in records:
            rows.setdefault(issue, []).append(row)
        else:
            reason = "of an issue that did not come in"
            found.left_out.append(Note(reason, f"{name}, line {number}", issue))
    for issue, own in rows.items():
        record = records[issue]
        # An issue's own line may already hold the same.
        if name == EDGES:
            record.ties = tuple(dict.fromkeys([*record.ties, *map(edge_of, own)]))
        elif name == COMMENTS:
            record.comments = tuple(dict.fromkeys([*record.comments, *map(remark_of, own)]))
        else:
            extras = record.extras or {}
            labels = [*extras.get("labels", ()), *(row["label"] for row in own if "label" in row)]
            record.extras = extras | {"labels": list(dict.fromkeys(labels))}
