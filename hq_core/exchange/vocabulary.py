"""What people and other trackers call columns, states and priorities."""

import re
from functools import lru_cache

from hq_core.exchange.records import same_title
from hq_core.model.tasks import State


def _meanings(words: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, listed in words.items() for word in listed.split(", ")}


# Where a sheet has two names for a column, the one listed first wins.
COLUMNS = _meanings(
    {
        "title": "title, summary, task name, task, subject, name, card name, todo, to do, item, "
        "content, issue, задача, название, заголовок, тема",
        "id": "id, issue key, key, task id, issue id, card id, number, no, #, №, номер",
        "description": "description, body, details, notes, note, card description, "
        "описание, заметки",
        "status": "status, state, status category, resolution, статус, состояние, резолюция",
        # These two hold yes, no or a date.
        "done": "done, completed, closed, complete, resolved, completed at, completed on, "
        "completed date, date completed, completion date, closed at, closed at utc, closed date, "
        "date closed, date done, resolved at, resolution date, готово, выполнено, дата выполнения, "
        "дата закрытия",
        "cancelled": "cancelled, canceled, cancelled at, canceled at, отменено",
        "priority": "priority, prio, приоритет",
        "parent": "parent, parent key, parent id, parent task, parent issue, parent item, "
        "parent summary, epic link, custom field epic link, родитель, родительская задача",
        "indent": "indent, outline level",
        "blocked by": "blocked by, blockers, blocker, depends on, dependencies, predecessors, "
        "blocked by dependencies, is blocked by, inward issue link blocks, зависит от",
        "blocks": "blocks, blocking, blocking dependencies, dependents, successors, "
        "outward issue link blocks, блокирует",
        "comment": "comment, comments, комментарий, комментарии",
    }
)
_STATES = _meanings(
    {
        "done": "done, closed, complete, completed, finished, resolved, fixed, shipped, merged, "
        "released, x, yes, y, true, 1, ✓, ✔, ✅, готово, сделано, выполнено, закрыто, закрыта, "
        "да, истина, 100%, implemented, delivered, завершено, завершена, завершен, завершён, "
        "завершенные, завершённые, выполнена, выполнен, выполненные, выполненное, сделанные, "
        "сделанное, готов, готова, готовые, закрытые, решено, решена, исправлено, реализовано",
        "cancelled": "cancelled, canceled, wontfix, won t fix, won t do, duplicate, rejected, "
        "cannot reproduce, declined, dropped, отменено, отменена, отмененные, отменённые",
        "backlog": "open, new, todo, to do, backlog, in progress, doing, started, blocked, "
        "in review, review, ready, pending, waiting, deferred, not started, no, n, false, 0, "
        "unresolved, reopened, к выполнению, открыто, открыта, новая, в работе, нет, ложь",
    }
)
_PRIORITIES = _meanings(
    {
        "0": "0, p0, highest, critical, urgent, blocker, срочно, критический",
        "1": "1, p1, high, major, высокий",
        "2": "2, p2, medium, normal, no priority, none, средний, обычный",
        "3": "3, p3, low, minor, низкий",
        "4": "4, p4, 5, p5, lowest, trivial, someday",
    }
)


@lru_cache(1000)
def plain_word(text: str) -> str:
    """`Blocked_By`, `blocked-by` and `Blocked by:` are one word."""
    return same_title(re.sub(r"[-_:()\[\]*'’]", " ", same_title(text[:100])))


def state_named(text: str) -> State | None:
    meaning = _STATES.get(plain_word(text))
    return State(meaning) if meaning else None


def is_date(text: str) -> bool:
    """In any order and language, or as a spreadsheet's count of days. A share done is no date."""
    return "%" not in text and not text.startswith("0.") and sum(map(str.isdigit, text)) >= 4


def priority_named(text: str) -> int | None:
    meaning = _PRIORITIES.get(plain_word(whole_number(text)))
    return int(meaning) if meaning else None


def whole_number(text: str) -> str:
    """A column of numbers with gaps in it is often saved as `2.0`."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text)
