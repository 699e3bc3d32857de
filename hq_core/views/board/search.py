"""Finding tasks by their titles, words and specifications, in Russian and English."""

import re

from sqlalchemy import select
from sqlalchemy import text as sql

from hq_core.base.errors import Refused
from hq_core.base.limits import SEARCH_CHARACTERS
from hq_core.base.plain_text import printable
from hq_core.base.storage.database import Tx
from hq_core.model.exchange import Imported
from hq_core.model.tasks import CLOSED, State, Task
from hq_core.records.chat.language import phrase
from hq_core.views.board.search_index import index_batch
from hq_core.views.board.word_forms import other_stems

SHORTEST_PREFIX = 3
NEWEST = 2_000
RANKED = 50

_IN_GOAL = "(CAST(:goal AS bigint) IS NULL OR goal_id = :goal)"


def find_tasks(tx: Tx, goal_id: int | None, text: str, limit: int = 10) -> list[Task]:
    """Tasks that hold every word, in any of its forms.

    A task named by its id, here or in an imported list, is first. Then a match in the title ranks
    above one elsewhere, an unclosed task above a closed one, and a newer above an older.
    """
    if len(text) > SEARCH_CHARACTERS:
        raise Refused(phrase(tx, "find-too-long", most=SEARCH_CHARACTERS))
    if not (words := re.findall(r"[^\W_]+", text)):
        raise Refused(phrase(tx, "find-no-words"))
    tx.flush()
    while index_batch(tx):
        pass
    query = " & ".join(map(_any_form, words))
    in_title = set(_matching(tx, "title", query, goal_id, limit + RANKED))
    named = {int(number) for number in re.findall(r"^\s*[TtТт]([0-9]{1,18})\s*$", text)}
    listed = select(Imported.task_id).filter_by(listed_as=printable(text.strip().lower()))
    named.update(tx.scalars(listed.limit(limit + RANKED)))
    ids = named | in_title
    if len(in_title) < limit + RANKED:
        ids.update(_matching(tx, "whole", query, goal_id, limit + RANKED))
    matches = [
        (task if task.id in named else _survivor(tx, task), task.id)
        for task in tx.scalars(select(Task).where(Task.id.in_(ids)))
        if goal_id in (None, task.goal_id)
    ]
    matches.sort(
        key=lambda m: (m[1] not in named, m[1] not in in_title, m[0].state in CLOSED, -m[1])
    )
    return list(dict.fromkeys(task for task, _ in matches))[:limit]


def _any_form(word: str) -> str:
    own = f"{word}:*" if len(word) >= SHORTEST_PREFIX else word
    return f"({' | '.join([own, *other_stems(word)])})"


def _matching(tx: Tx, column: str, query: str, goal_id: int | None, most: int) -> list[int]:
    """The newest matches. A common word is found among the last rows, a rare one by the index.

    The planner is not left to choose, as it cannot tell how rare two words are together.
    """
    matches = f"{column} @@ to_tsquery('russian', :query) AND {_IN_GOAL}"
    newest = f"(SELECT * FROM stems ORDER BY task_id DESC LIMIT {NEWEST}) AS newest"
    values = {"query": query, "goal": goal_id, "most": most}
    found: list[int] = []
    for rows in (
        f"{newest} WHERE {matches}",
        f"(SELECT task_id FROM stems WHERE {matches} OFFSET 0) AS found",
    ):
        if len(found) < most:
            last = sql(f"SELECT task_id FROM {rows} ORDER BY task_id DESC LIMIT :most")
            found = list(tx.scalars(last, values))
    return found


def _survivor(tx: Tx, task: Task) -> Task:
    """Words that were folded into another task, or dealt with there, are found under that task."""
    if task.state is State.DONE and task.specified_at is None and task.about_id:
        return tx.get_one(Task, task.about_id)
    return task
