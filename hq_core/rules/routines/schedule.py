"""When a routine's turns fall. A schedule is five cron fields, read on the owner's clock."""

from datetime import UTC, datetime, tzinfo

from hq_core.base.errors import Refused
from hq_core.base.limits import CRON_CHARACTERS
from hq_core.base.plain_text import one_line


def checked_cron(text: str, now: datetime) -> str:
    from cronsim import CronSim, CronSimError

    fields, shown = text.split(), repr(one_line(text, 60))
    example = "give minute, hour, day, month and weekday, such as '0 9 * * mon'"
    if len(text) > CRON_CHARACTERS:
        raise Refused(f"A schedule has at most {CRON_CHARACTERS} characters: use ranges, as 9-17.")
    if len(fields) != 5:
        raise Refused(f"{shown} is not a schedule: {example}.")
    try:
        turns = CronSim(text, now)
    except CronSimError as fault:
        raise Refused(f"{shown} is not a schedule ({str(fault).lower()}): {example}.") from None
    if len(turns.minutes) > 1:
        raise Refused(f"{shown} comes more than once an hour, and each turn costs: name a minute.")
    if next(turns, None) is None:
        raise Refused(f"{shown} never comes: {example}.")
    return " ".join(fields)


def next_turn(cron: str, after: datetime, zone: tzinfo) -> datetime:
    """A time that the clocks skip comes just after the jump; one that they repeat comes once."""
    from cronsim import CronSim

    turns = (turn.astimezone(UTC) for turn in CronSim(cron, after.astimezone(zone)))
    # During the repeated hour, cronsim offers that hour's first pass, which is over.
    return next(turn for turn in turns if turn > after)
