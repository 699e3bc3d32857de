"""Reading a beads export: one JSON object a line."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from sys import intern
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from hq_core.exchange.records import BLOCKS, Note, Record, RecordEdge, Remark, TaskList, digest
from hq_core.model.tasks import DEFAULT_PRIORITY, State

# beads also keeps its agents' machinery as issues.
NOT_WORK = frozenset({"agent", "event", "message", "rig", "role"})
STATES = {"closed": State.DONE, "done": State.DONE, "cancelled": State.CANCELLED}
SECTIONS = {"design": "Design", "acceptance_criteria": "Acceptance criteria", "notes": "Notes"}
CARRIED = (
    "id", "issue_type", "labels", "assignee", "owner", "created_by", "external_ref",
    "close_reason", "due_at", "defer_until", "estimated_minutes",
)  # fmt: skip
ARRAY = "it is a JSON array, not one object a line: make the file with `bd export`"
lenient = with_config(ConfigDict(coerce_numbers_to_str=True, extra="allow"))


@lenient
class Dependency(TypedDict, total=False):
    depends_on_id: str
    type: Annotated[str, Field(max_length=200)] | None


@lenient
class Comment(TypedDict, total=False):
    author: str | None
    text: str | None
    created_at: datetime | None


@lenient
class _Issue(TypedDict, total=False):
    id: str | None
    title: str | None
    description: str | None
    design: str | None
    acceptance_criteria: str | None
    notes: str | None
    status: str | None
    issue_type: str | None
    priority: Annotated[int, Field(ge=0, le=4)] | None
    created_at: datetime | None
    closed_at: datetime | None
    dependencies: list[Dependency] | None
    comments: list[Comment] | None
    hq_task: int | None
    hq_state: State | None


_ISSUE: TypeAdapter[Any] = TypeAdapter(_Issue)


def json_lines(
    found: TaskList, lines: Iterable[str], shape: TypeAdapter[Any]
) -> Iterator[tuple[int, Any]]:
    """Each object with the number of its line."""
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            yield number, shape.validate_json(line)
        except ValidationError as invalid:
            raise found.broken(number, ARRAY if line[0] == "[" else _cause(invalid)) from None


def read_beads(found: TaskList, lines: Iterable[str]) -> None:
    by_mark: dict[str, int] = {}
    for number, issue in json_lines(found, lines, _ISSUE):
        place = f"{issue['id']}, line {number}" if issue.get("id") else f"line {number}"
        if reason := _reason_to_skip(issue):
            found.left_out.append(Note(reason, place, issue.get("title") or ""))
            continue
        if not (issue.get("title") or "").strip():
            raise found.broken(number, "it has no title")
        record = _record(issue, place)
        if not record.ref:
            found.add_by_title(record)
            continue
        # Two projects can both have a `bd-1`, but not made at the same moment.
        born = record.created_at and record.created_at.timestamp()
        record.mark = digest(record.ref, born, record.title)
        if (index := by_mark.get(record.mark)) is None:
            by_mark[record.mark] = len(found.records)
            found.add(record, record.ref, born)
        else:
            earlier = found.records[index]
            found.left_out.append(Note("a later line replaces it", earlier.place, earlier.title))
            record.key, found.records[index] = earlier.key, record


def _reason_to_skip(issue: dict[str, Any]) -> str | None:
    if (kind := issue.get("_type") or "issue") != "issue":
        return f"a beads {kind}, not an issue"
    if (issue.get("status") or "").lower() == "tombstone":
        return "deleted in beads"
    if issue.get("ephemeral") or issue.get("wisp"):
        return "ephemeral in beads"
    if issue.get("issue_type") in NOT_WORK:
        return f"a beads {issue['issue_type']}, not work"
    return "a beads template, not work" if issue.get("is_template") else None


def _record(issue: dict[str, Any], place: str) -> Record:
    get = issue.get
    sections = [f"{heading}:\n{issue[name]}" for name, heading in SECTIONS.items() if get(name)]
    state = STATES.get((get("status") or "").lower(), State.BACKLOG)
    if state is State.DONE and get("hq_state") is State.CANCELLED:
        state = State.CANCELLED
    return Record(
        place=place,
        title=issue["title"],
        ref=get("id") or "",
        listed_as=get("id") or "",
        body="\n\n".join(filter(None, [get("description"), *sections])),
        state=state,
        priority=DEFAULT_PRIORITY if get("priority") is None else issue["priority"],
        created_at=_moment(get("created_at")),
        closed_at=_moment(get("closed_at")),
        comments=tuple(map(remark_of, get("comments") or ())),
        ties=tuple(map(edge_of, get("dependencies") or ())),
        extras={name: issue[name] for name in CARRIED if get(name)},
        own_task=get("hq_task"),
    )


def remark_of(comment: Comment) -> Remark:
    author, text = comment.get("author") or "", comment.get("text") or ""
    return Remark(intern(author), text, _moment(comment.get("created_at")))


def edge_of(dependency: Dependency) -> RecordEdge:
    return RecordEdge(intern(dependency.get("type") or BLOCKS), dependency.get("depends_on_id", ""))


def _moment(given: datetime | None) -> datetime | None:
    """Go writes the year 1 for a time that was never set."""
    if given is None or not 1 < given.year < 9999:
        return None
    return given.astimezone(UTC) if given.tzinfo else given.replace(tzinfo=UTC)


def _cause(invalid: ValidationError) -> str:
    first = invalid.errors()[0]
    if first["type"] == "json_invalid":
        return f"it is not JSON ({first['ctx']['error'].replace(' line 1 column', ' column')})"
    if not first["loc"]:
        return "it is not a JSON object, and a beads export has one on each line"
    return f"{'.'.join(map(str, first['loc']))} is wrong ({first['msg']})"
