"""The link that makes whoever opens it first the owner."""

from hq_core.chat.owner import pairing_code
from hq_core.settings import Settings
from hq_core.storage.database import Database


def print_pairing_link(settings: Settings, db: Database) -> None:
    if settings.owner_id is not None:
        return
    with db.write() as tx:
        code = pairing_code(tx)
    if code:
        from hq_admin.accounts import check_telegram_token

        link = f"https://t.me/{check_telegram_token(settings)}?start={code}"
        print(f"Open this link in Telegram to become the owner. It works once: {link}", flush=True)
