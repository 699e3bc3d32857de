"""One task, laid out for a terminal."""

from collections.abc import Iterable, Iterator
from datetime import datetime, tzinfo

from hq_core.base.plain_text import ending, one_line
from hq_core.records.budgets.money import dollars
from hq_core.records.budgets.providers import is_on_plan
from hq_core.views.board.dossier import Dossier, Row

OUTPUT_CHARACTERS = 1_500


def dossier_text(task: Dossier, zone: tzinfo) -> str:
    def when(moment: datetime) -> str:
        return f"{moment.astimezone(zone):%Y-%m-%d %H:%M}"

    sections: dict[str, Iterable[str]] = {
        "Waiting for you": (f"{q['line']}\n  [{'] ['.join(q['options'])}]" for q in task.questions),
        "Words": map(_told, task.told),
        "Text": filter(None, [task.body]),
        "Covers": filter(None, [task.covers]),
        "Specification": (
            _under(f"{part.replace('_', ' ').capitalize()}:", text)
            for part, text in task.specification.items()
        ),
        "Parts": _related(task.children),
        "Blocked by": _related(task.blockers),
        "Blocks": _related(task.dependents),
        "Folded in": _related(task.folded),
        "Submitted": _submitted(task),
        "Checks": map(_check, task.checks),
        "Comments": (
            _under(f"{when(c['at'])} {c['author']}, {c['kind']}:", c["text"]) for c in task.comments
        ),
        "Recent activity": (f"{when(a['at'])} {a['kind']}: {a['text']}" for a in task.activity),
        "Runs": (
            f"{r['name']} {r['state']}, {r['model']}, {r['tokens']:,} tokens, {dollars(r['usd'])}"
            + (" on the plan" if is_on_plan(r["model"]) else "")
            + (" at most" if r["worst_case_usd"] else "")
            for r in task.runs
        ),
        "History": (
            f"{when(e['at'])} {e['actor']} {e['what']} {one_line(e['detail'], 500)}".rstrip()
            for e in task.history
        ),
    }
    blocks = [_under(name, text) for name, rows in sections.items() if (text := "\n".join(rows))]
    return "\n\n".join([_heading(task), *blocks])


def _heading(task: Dossier) -> str:
    facts = {
        "goal": task.goal,
        "role": task.role,
        "surface": task.surface,
        "branch": task.branch,
        "lands on": task.base_branch,
        "part of": task.parent,
        "about": task.about,
        "priority": str(task.priority),
        "round": task.round,
        "cost with tacts": task.cost,
        "budget spent": f"{dollars(task.usd)} of {dollars(task.budget_usd)}",
        "of which on the plan": task.plan_usd and dollars(task.plan_usd),
    }
    state = f"{task.state}: {task.waits}" if task.waits else task.state
    known = " · ".join(f"{name} {value}" for name, value in facts.items() if value)
    return f"{task.id} {task.title}\n{state}\n{known}"


def _under(heading: str, text: str) -> str:
    """Indented, so that somebody's text cannot pass for a heading."""
    return "\n".join([heading, *(f"  {line}".rstrip() for line in text.splitlines())])


def _told(part: Row) -> str:
    if part["kind"] == "words" and not part["source"]:
        return str(part["text"])
    source = f" from {one_line(part['source'])}" if part["source"] else ""
    return _under(f"({part['kind']}{source})", part["text"])


def _related(tasks: list[Row]) -> Iterator[str]:
    for task in tasks:
        notes = (f"{name}: {task[name]}" for name in ("covers", "sources") if task.get(name))
        yield _under(f"{task['id']} {task['state']}: {task['title']}", "\n".join(notes))


def _submitted(task: Dossier) -> Iterator[str]:
    if work := task.submission:
        yield work["summary"]
        yield f"commit {work['commit']}, +{work['added']} −{work['removed']}"
        yield one_line(", ".join(work["paths"]), 1_000)
        yield from filter(None, [*work["proof"], work["note"]])


def _check(check: Row) -> str:
    notes = [f"exit {check['exit_code']}", f"{check['seconds']:.1f} s"]
    notes += [name.replace("_", " ") for name in ("waived", "fails_on_base") if check[name]]
    output = ending(check["output"], OUTPUT_CHARACTERS) if check["exit_code"] else ""
    return _under(f"{one_line(check['command'])} ({', '.join(notes)})", output)
