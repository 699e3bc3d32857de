"""One look at a pull request: its checks, its reviews, and who has a say."""

import re
from collections.abc import Sequence
from functools import cache

from hq_core.base.errors import HQError
from hq_core.base.plain_text import ending, printable
from hq_core.model.forges import PullRequest
from hq_core.records.forges.types import Check, Pull, PullState
from hq_core.rules.forges.feedback import unreported_failures
from workers.forges.api import Throttled
from workers.forges.forge import Forge
from workers.forges.replies import logins_of

LOG_CHARACTERS = 3000
NOISE = re.compile(r"^\d{4}-\d\d-\d\dT[\d:.]+Z ?|\x1b\[[\d;]*[A-Za-z]", re.M)
FAILURE = re.compile(r"##\[error\].*|❌ +Failure.*")


def read_pull_state(forge: Forge, pull: PullRequest, there: Pull, bots: Sequence[str]) -> PullState:
    named = {bot.casefold() for bot in bots}

    @cache
    def has_a_say(login: str) -> bool:
        is_named = any(each.casefold() in named for each in logins_of(login))
        return is_named or forge.can_write(login)

    reviews = forge.reviews(there.number)
    says = {
        each.key: pull.heard[each.key] if each.key in pull.heard else has_a_say(each.author)
        for each in reviews
    }
    return PullState(there, forge.checks(pull.head), reviews, says)


def new_logs(forge: Forge, pull: PullRequest, checks: Sequence[Check]) -> dict[str, str]:
    return {each.name: log_of(forge, each, pull.head) for each in unreported_failures(pull, checks)}


def log_of(forge: Forge, check: Check, commit: str) -> str:
    """A log that has expired or is out of reach does not hold the news back."""
    try:
        return log_excerpt(forge.log(check, commit))
    except Throttled:
        raise
    except HQError:
        return ""


def log_excerpt(log: str) -> str:
    """The log up to its last error. What follows that is only the job clearing up."""
    text = NOISE.sub("", log)
    errors = list(FAILURE.finditer(text))
    return ending(printable(text[: errors[-1].end()] if errors else text).strip(), LOG_CHARACTERS)
