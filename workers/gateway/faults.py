"""Telling a provider's refusals apart."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from pydantic import BaseModel, ValidationError

from hq_core.budgets.cool_down import Fault

_NO_CREDIT = re.compile(
    r"(your credit balance|you have reached your|insufficient credits|budget has been exceeded)",
    re.IGNORECASE,
)
_SPENDING_CAP = re.compile(r"spend(ing)?[ _](limit|cap)|usage limit|credit|billing", re.IGNORECASE)


class _Error(BaseModel):
    type: str | None = None
    message: str = ""


class _Refusal(BaseModel):
    error: _Error


def fault_of(status: int, headers: Mapping[str, str], body: bytes) -> Fault | None:
    """None when the request itself is wrong. Empty credit comes under several statuses."""
    error = _error_of(body)
    # Only the start of the message counts, as the rest can quote the request.
    if (
        status == 402
        or error.type in ("billing_error", "budget_exceeded")
        or _NO_CREDIT.match(error.message)
        or (status == 429 and "retry-after" not in headers and _SPENDING_CAP.search(error.message))
    ):
        return Fault.CREDIT
    if status == 401 or (status == 403 and not re.search("moderat|flagged", error.message)):
        return Fault.KEY
    return Fault.BUSY if status in (408, 429) or status >= 500 else None


def is_too_long(body: bytes) -> bool:
    return _error_of(body).message.startswith("prompt is too long")


def retry_after(headers: Mapping[str, str]) -> timedelta | None:
    """Seconds, or a date."""
    value = headers.get("retry-after", "")
    with suppress(ValueError, OverflowError):
        return timedelta(seconds=float(value))
    with suppress(ValueError, TypeError):
        return parsedate_to_datetime(value) - datetime.now(UTC)
    return None


def _error_of(body: bytes) -> _Error:
    try:
        return _Refusal.model_validate_json(body).error
    except ValidationError:
        return _Error()
