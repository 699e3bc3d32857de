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
        "body": "description, body, details, notes, note, card description, описание, заметки",
        "state": "status, state, done, completed, closed, complete, статус, состояние, готово",
        "priority": "priority, prio, приоритет",
        "parent": "parent, parent key, parent id, parent task, parent issue, родитель",
        "blockers": "blocked by, blockers, blocker, depends on, dependencies, "
        "blocked by dependencies, зависит от",
        "comment": "comment, comments, комментарий, комментарии",
    }
)
_STATES = _meanings(
    {
        "done": "done, closed, complete, completed, finished, resolved, fixed, shipped, merged, "
        "released, x, yes, y, true, 1, ✓, ✔, ✅, готово, сделано, выполнено, закрыто, закрыта, "
        "да, истина",
        "cancelled": "cancelled, canceled, wontfix, won t fix, won t do, duplicate, rejected, "
        "отменено, отменена",
        "backlog": "open, new, todo, to do, backlog, in progress, doing, started, blocked, "
        "in review, review, ready, pending, waiting, deferred, not started, no, n, false, 0, "
        "открыто, открыта, новая, в работе, нет, ложь",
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
    return same_title(re.sub(r"[-_:()\[\]*'’]", " ", text[:100]))


def state_named(text: str) -> State | None:
    meaning = _STATES.get(plain_word(text))
    return State(meaning) if meaning else None


def priority_named(text: str) -> int | None:
    meaning = _PRIORITIES.get(plain_word(whole_number(text)))
    return int(meaning) if meaning else None


def whole_number(text: str) -> str:
    """A column of numbers with gaps in it is often saved as `2.0`."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text)
