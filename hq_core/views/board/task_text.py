"""One task, short enough for a phone."""

from hq_core.base.plain_text import clipped, one_line
from hq_core.base.storage.database import Tx
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase, translated, who
from hq_core.views.board.dossier import dossier_of
from hq_core.views.tasks.last_steps import last_steps

LISTED = 8
SECTION_CHARACTERS = 500


def describe_task(tx: Tx, found: Task) -> str:
    task = dossier_of(tx, found, LISTED)
    facts = [phrase(tx, f"state-{task.state}"), task.waits, task.surface, task.cost]
    facts += [phrase(tx, "task-part-of", task=task.parent)] if task.parent else []
    facts += [phrase(tx, "task-about", task=task.about)] if task.about else []
    parts = [
        f"{child['id']} {one_line(child['title'], 60)} — {phrase(tx, 'state-' + child['state'])}"
        + (f"\n  «{one_line(child['covers'], 100)}»" if child.get("covers") else "")
        for child in task.children
    ]
    if more := task.left_out.get("children"):
        parts.append(phrase(tx, "and-more", count=more))
    told = (
        part["text"]
        if part["is_owners"]
        else f"[{phrase(tx, 'told-' + part['kind'])}] {part['file'] or part['text']}"
        for part in task.told
    )
    sections = {
        "task-told": "\n".join(told) or task.body,
        "task-covers": task.covers,
        "part-outcome": task.specification.get("outcome", ""),
        "task-checks": "\n".join(
            f"{'✗' if check['exit_code'] else '✓'} {one_line(check['command'], 80)}"
            for check in task.checks
        ),
        "task-activity": "\n".join(last_steps(tx, found)),
        "task-latest": "".join(
            f"{who(tx, comment['author'])}: {translated(tx, comment['text'])}"
            for comment in task.comments[-1:]
        ),
    }
    shown = {key: clipped(text, SECTION_CHARACTERS) for key, text in sections.items()}
    shown["task-children"] = "\n".join(parts)
    heading = f"{task.id} {one_line(task.title)}\n{' · '.join(filter(None, facts))}"
    return "\n\n".join([heading, *(f"{phrase(tx, k)}\n{v}" for k, v in shown.items() if v)])
