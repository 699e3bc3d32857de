"""Whose fault a failed request is: the provider's, the account's, or the request's own."""

import re
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto

from pydantic_ai import exceptions as ai

from hq_core.base.plain_text import one_line
from hq_core.rules.budgets.cool_down import LONGEST_PAUSE, Fault

MESSAGE_CHARACTERS = 300
PLAN_SPENT = "subscription_sharing_usage_limit_exceeded"


class Rejection(Enum):
    """The provider is well, and will not take this one request."""

    CONTEXT_TOO_LONG = auto()
    NO_ROOM_FOR_REPLY = auto()  # the context is too long with the reply that was allowed
    REPLY_TOO_LONG = auto()  # the model cannot write as many tokens as were allowed
    NO_PICTURES = auto()  # the model reads only text
    UNSAFE = auto()
    INVALID = auto()


@dataclass(frozen=True)
class Failure:
    cause: Fault | Rejection
    message: str  # in the provider's own words
    retry_after: timedelta | None = None


def _says(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# A message can quote the request further on, so some of these count only at its start.
_NO_CREDIT = _says(
    "^your credit balance", "^you have reached your", "^insufficient (credits|balance)",
    "^budget has been exceeded",
)  # fmt: skip
_SPENDING_CAP = _says("spend(ing)?[ _](limit|cap)", "usage limit", "credit")
_TOO_LONG = _says(
    "^(prompt|input) is too long", "maximum context length", "exceeds? (the )?(\\w+ )?context",
    "context[ _](length|window|size)[ _](has been )?exceeded", "input token count.* exceeds",
    "^request too large for",  # for a whole minute's allowance, so no pause would help
)  # fmt: skip
_REPLY_LIMIT = _says("max_?(completion_|output_?)?tokens")
_COUNTS_REPLY = _says(
    _REPLY_LIMIT.pattern, "in the (completion|output)", "output tokens", "^request too large for"
)
_UNSAFE = _says("moderat", "flagged", "content[ _](policy|filter|management)", "safety system")
# Local servers give this as a 500 and OpenRouter as a 404, which would pause every run.
_NO_PICTURES = _says(
    "support.{0,20} image", "image.{0,30} (not|only) supported", "required for image input",
    "not a multimodal model",
)  # fmt: skip
_ACCOUNT = _says(
    "workspace[- ]id", "(organi[sz]ation|account|project|workspace) .{0,40}(disabled|suspended)",
    "(organi[sz]ation|account|project) .{0,40}(hold|deactivated|must be verified)",
    "model .{0,200}(not found|does not exist|does not support tools)", "not a valid model",
    "(invalid|unknown) model", "location is not supported",
)  # fmt: skip


def failure_of(error: ai.ModelAPIError, key: str) -> Failure:
    """Classifies an error, and blanks the key, which neither the chat nor a transcript may show."""
    message = _message_in(error.body) or error.message
    message = one_line(message.replace(key, "[key]") if key else message, MESSAGE_CHARACTERS)
    seconds = error.retry_after and min(error.retry_after, LONGEST_PAUSE.total_seconds())
    return Failure(_cause(error, message), message, timedelta(seconds=seconds) if seconds else None)


def _cause(error: ai.ModelAPIError, message: str) -> Fault | Rejection:
    status = error.status_code if isinstance(error, ai.ModelHTTPError) else None
    if error.provider_error_code == PLAN_SPENT:
        return Fault.PLAN_SPENT
    if _NO_PICTURES.search(message):
        return Rejection.NO_PICTURES
    is_too_long = isinstance(error, ai.ModelContextWindowExceededError) or status == 413
    if is_too_long or _TOO_LONG.search(message):
        counts_reply = _COUNTS_REPLY.search(message)
        return Rejection.NO_ROOM_FOR_REPLY if counts_reply else Rejection.CONTEXT_TOO_LONG
    if (
        isinstance(error, ai.ModelQuotaExceededError)
        or status == 402
        or error.provider_error_type in ("billing_error", "billing_not_active", "budget_exceeded")
        or _NO_CREDIT.search(message)
        or (status == 429 and error.retry_after is None and _SPENDING_CAP.search(message))
    ):
        return Fault.CREDIT
    if status in (400, 403, None) and _UNSAFE.search(message):
        return Rejection.UNSAFE
    if status == 401 or (status != 403 and isinstance(error, ai.ModelAuthenticationError)):
        return Fault.KEY
    if status in (403, 404, 405) or isinstance(error, ai.ModelNotFoundError):
        return Fault.ACCOUNT
    if not isinstance(error, ai.ModelRequestRejectedError):
        was_answered = status is not None or error.in_stream
        return Fault.BUSY if was_answered else Fault.DROPPED
    if _ACCOUNT.search(message):
        return Fault.ACCOUNT
    return Rejection.REPLY_TOO_LONG if _REPLY_LIMIT.search(message) else Rejection.INVALID


def _message_in(body: object) -> str:
    """Finds the message in an error's body. Providers nest it in several ways."""
    if isinstance(body, dict):
        return _message_in(body.get("error") or body.get("message") or body.get("detail"))
    return body if isinstance(body, str) else ""
