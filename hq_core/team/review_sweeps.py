from hq_core.settings import Settings
from hq_core.storage.database import Tx
from hq_core.tasks.actors import HQ
from hq_core.tasks.closing import cancel
from hq_core.tasks.tables import CLOSED
from hq_core.team.reviews import moot_reviews
from hq_core.team.role_tables import Review


def end_moot_reviews(tx: Tx, _: Settings) -> None:
    for own in moot_reviews(tx):
        tx.get_one(Review, own.id).ended_at = tx.now
        if own.state not in CLOSED:
            cancel(tx, own, HQ, "no verdict waits for it")


SWEEPS = [end_moot_reviews]
