"""What Telegram signs when it opens a Mini App: who opened it, and when.

aiogram has this check too, but importing it would double the dashboard's memory.
"""

import hmac
import json
from datetime import datetime, timedelta
from urllib.parse import parse_qsl

from hq_core.base.limits import TELEGRAM_SIGNATURE_MINUTES

CLOCK_SLACK = timedelta(minutes=1)


def signed_user(init_data: str, bot_token: str, now: datetime) -> int | None:
    """The user's id, if Telegram signed it for this bot a short while ago."""
    fields = dict(parse_qsl(init_data, keep_blank_values=True))
    given = fields.pop("hash", "")
    signed = "\n".join(f"{name}={value}" for name, value in sorted(fields.items()))
    key = hmac.digest(b"WebAppData", bot_token.encode(), "sha256")
    expected = hmac.digest(key, signed.encode(), "sha256").hex()
    # Anyone can sign with an empty token.
    if not (bot_token and hmac.compare_digest(expected.encode(), given.encode())):
        return None
    try:
        age = timedelta(seconds=now.timestamp() - int(fields["auth_date"]))
        user = int(json.loads(fields["user"])["id"])
    except (KeyError, ValueError):
        return None
    return user if -CLOCK_SLACK <= age <= timedelta(minutes=TELEGRAM_SIGNATURE_MINUTES) else None
