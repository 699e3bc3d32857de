"""Proposing, confirming, listing and stopping routines."""

from collections.abc import Sequence

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.limits import ROUTINE_CHARACTERS, ROUTINES
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.model.routines import Routine
from hq_core.records.chat.language import language, phrase
from hq_core.records.chat.proposals import Proposal
from hq_core.records.chat.time_zone import owner_zone
from hq_core.records.goals.dates import local_text, spoken_time
from hq_core.rules.routines.schedule import checked_cron, next_turn
from hq_core.rules.routines.schedule_words import schedule_in_words
from hq_core.rules.routines.turns import plan_next


def routines_of(tx: Tx, goal_id: int | None) -> Sequence[Routine]:
    routines = select(Routine).order_by(Routine.id)
    return tx.scalars(routines.filter_by(goal_id=goal_id) if goal_id else routines).all()


def routine_rows(tx: Tx, goal_id: int | None) -> list[dict[str, str]]:
    return [
        {
            "id": routine.name,
            "goal": tx.get_one(Goal, routine.goal_id).name,
            "cron": routine.cron,
            "when": schedule_in_words("en", routine.cron, tx.now),
            "next": local_text(tx, routine.next_at),
            "text": routine.text,
        }
        for routine in routines_of(tx, goal_id)
    ]


def routine_line(tx: Tx, routine: Routine) -> str:
    return phrase(
        tx,
        "routine-line",
        id=routine.name,
        goal=tx.get_one(Goal, routine.goal_id).name,
        when=schedule_in_words(language(tx), routine.cron, tx.now),
        next=spoken_time(tx, routine.next_at),
        text=routine.text,
    )


class RoutineProposal(Proposal):
    """Start a routine. text: what to do at each turn. cron: five fields, in the owner's time."""

    called = "routine"
    button = "routine-start"
    text: str
    cron: str

    def shown(self, tx: Tx, goal: Goal) -> str:
        """The line shows the turns as HQ reads the schedule, whatever the producer meant by it."""
        text, cron = _checked(tx, goal, self.text, self.cron)
        zone = owner_zone(tx)
        first = next_turn(cron, tx.now, zone)
        return phrase(
            tx,
            "routine-proposal",
            goal=goal.name,
            text=text,
            words=schedule_in_words(language(tx), cron, tx.now),
            first=spoken_time(tx, first),
            second=spoken_time(tx, next_turn(cron, first, zone)),
            zone=str(zone),
        )

    def make(self, tx: Tx, goal: Goal) -> None:
        add_routine(tx, goal, self.text, self.cron)


def add_routine(tx: Tx, goal: Goal, text: str, cron: str) -> Routine:
    text, cron = _checked(tx, goal, text, cron)
    routine = Routine(goal_id=goal.id, text=text, cron=cron)
    plan_next(tx, routine)
    tx.add(routine)
    tx.flush()
    return routine


def stop_routine(tx: Tx, name: str) -> Routine:
    """A turn that has been filed stays a task."""
    for routine in routines_of(tx, None):
        if name.strip().upper() in (routine.name, str(routine.id)):
            tx.delete(routine)
            return routine
    raise Refused(phrase(tx, "routine-unknown", name=repr(one_line(name, 40))))


def _checked(tx: Tx, goal: Goal, text: str, cron: str) -> tuple[str, str]:
    text, cron = one_line(text, ROUTINE_CHARACTERS + 1), checked_cron(cron, tx.now)
    if not 0 < len(text) <= ROUTINE_CHARACTERS:
        raise Refused(f"Say what each turn is to do, in 1 to {ROUTINE_CHARACTERS} characters.")
    routines = routines_of(tx, goal.id)
    if same := [each for each in routines if (each.text, each.cron) == (text, cron)]:
        raise Refused(phrase(tx, "routine-exists", name=same[0].name))
    if len(routines) >= ROUTINES:
        raise Refused(phrase(tx, "routine-too-many", goal=goal.name, most=ROUTINES))
    return text, cron
