"""The link that makes whoever opens it first the owner."""

from hq_core.base.limits import PAIRING_TIME
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.records.chat.owner import pairing_code


def print_pairing_link(settings: Settings, db: Database) -> None:
    if settings.owner_id is not None:
        return
    with db.write() as tx:
        code = pairing_code(tx)
    if code:
        from hq_admin.accounts.checks import check_telegram_token

        link = f"https://t.me/{check_telegram_token(settings)}?start={code}"
        minutes = PAIRING_TIME.total_seconds() // 60
        print(f"To become the owner, open this within {minutes:.0f} minutes: {link}", flush=True)
