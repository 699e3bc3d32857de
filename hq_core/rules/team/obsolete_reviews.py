"""A review ends when no verdict waits for it any more."""

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ
from hq_core.model.roles import Review
from hq_core.model.tasks import CLOSED
from hq_core.records.team.reviews import obsolete_reviews
from hq_core.rules.tasks.close import cancel


def end_obsolete_reviews(tx: Tx, _: Settings) -> None:
    for own in obsolete_reviews(tx):
        tx.get_one(Review, own.id).ended_at = tx.now
        if own.state not in CLOSED:
            cancel(tx, own, HQ, "no verdict waits for it")
