"""What a checklist's heading says of the bullets below it."""

import re

from hq_core.exchange.vocabulary import plain_word, state_named
from hq_core.model.tasks import State

TICKED = re.compile(r"[✅✔✓☑]|\[[xXхХ]\]|:(white_check_mark|heavy_check_mark):|^~~.*~~$")
SEPARATORS = re.compile(r"[()\[\]:,|—–]|\s-\s")
# Words that can stand beside "done" and leave its meaning as it is, which "not" does not.
FILLERS = re.compile(
    r"\b(tasks?|items?|features?|work|issues|bugs|stuff|status|recently|already|previously|"
    r"задачи|работы|дела|что|уже|недавно)\b"
    r"|^\W*\d+\.\s|(?<=[^\W\d]) (in|on|for|this|last|в|за|на|v?\d)(\b|(?<=\d)).*"
)
OPEN = re.compile(
    r"\b(to ?dos?|backlog|in progress|next|planned|pending|remaining|criteria|checklist|"
    r"not|partial\w*|almost|в работе|в процессе|осталось|сделать|планы?|не|частично)\b"
)


def state_under(heading: str, *, is_title: bool) -> State | None:
    """None where the heading says nothing, so that the one above it decides.

    A tick in the title of the whole file is an ornament.
    """
    parts = [plain_word(part) for part in SEPARATORS.split(heading[:300])]
    rest = [" ".join(re.findall(r"[\w%/]+", FILLERS.sub("", part))) for part in parts]
    # In a cell "yes" and "1" mean done, but not in a heading.
    named = (state_named(words) for words in rest if len(words) > 3 and words.lower() != "true")
    if OPEN.search(" ".join(parts)):
        return State.BACKLOG
    if closed := next((state for state in named if state in (State.DONE, State.CANCELLED)), None):
        return closed
    return State.DONE if TICKED.search(heading) and any(rest) and not is_title else None
