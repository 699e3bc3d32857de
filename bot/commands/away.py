from bot.commands import command
from hq_core.base.storage.database import Tx
from hq_core.records.chat.language import phrase
from hq_core.records.goals.dates import future_moment, spoken_time
from hq_core.records.routines.away import away_until, come_back, go_away


@command("away", "menu-away")
def away(tx: Tx, argument: str) -> str | None:
    wish = argument.strip().lower()
    if wish in ("off", "back", "выкл"):
        return None if come_back(tx) else phrase(tx, "away-how")
    if wish:
        go_away(tx, future_moment(tx, wish))
    if until := away_until(tx):
        return phrase(tx, "away-until", until=spoken_time(tx, until))
    return phrase(tx, "away-how")
