from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hq_core.base.errors import Refused
from hq_core.model.tasks import State
from hq_core.records.chat.time_zone import set_time_zone
from hq_core.records.goals.find_goal import find_goal
from hq_core.rules.routines.lifecycle import add_routine
from hq_core.rules.routines.schedule import checked_cron, next_turn
from tests.sources.conftest import add, send

REPORT = "Write the sales report."
BERLIN = ZoneInfo("Europe/Berlin")


@pytest.fixture
def daily(scene, office):
    with scene.db.write() as tx:
        add_routine(tx, find_goal(tx), REPORT, "0 10 * * *")


def test_a_routine_starts_only_with_the_owners_tap(scene, office):
    scene.say("every Monday at nine, the sales report")
    with office.tact() as tact:
        tact("propose", kind="routine", fields={"text": REPORT, "cron": "0 9 * * mon"})
        tact("answer", task="T1", text="Tap to confirm.")
    assert (
        "on Mondays at 09:00 (UTC)" in office.said()[0]
        and "Mon 11 March at 09:00" in office.said()[0]
    )
    scene.wait(days=8)
    assert office.is_idle()
    button = scene.buttons()["Start it"]
    scene.press(button)
    scene.press(button)
    assert office.type("/routines").startswith(
        f"R1 · main · on Mondays at 09:00 · next Mon 18 March at 09:00: {REPORT}\n\n"
    )
    scene.wait(days=6)
    with office.tact() as tact:
        assert "the owner has confirmed" in tact.opening
        tact("answer", task="T2", text="Nothing was sold.")
    assert office.said()[-1] == "Nothing was sold."
    office.type("/routines stop r1")
    scene.wait(days=30)
    assert office.is_idle()


def test_missed_turns_become_one_and_an_open_one_does_not_pile_up(scene, office, daily):
    scene.slots = 0
    scene.wait(days=10)
    with office.tact() as tact:
        assert tact.batch == ["T1"]
        tact.specify("T1")
    scene.wait(days=1)
    assert office.is_idle()
    assert scene.history("T1")[-1] == "turn skipped"


def test_turns_follow_a_change_of_time_zone(scene, office, daily):
    with scene.db.write() as tx:
        set_time_zone(tx, "America/New_York")
    scene.dispatch()
    scene.wait(hours=5, minutes=59)
    assert office.is_idle()
    scene.wait(minutes=1)
    assert not office.is_idle()


@given(st.integers(0, 23), st.sampled_from([(3, 28), (10, 24)]), st.integers(0, 180))
def test_a_daily_routine_comes_once_a_day_across_daylight_saving(hour, start, lateness):
    moment, turns = datetime(2030, *start, tzinfo=UTC), []
    for _ in range(6):
        turns.append(next_turn(f"30 {hour} * * *", moment, BERLIN))
        moment = turns[-1] + timedelta(minutes=lateness)
    local = [turn.astimezone(BERLIN) for turn in turns]
    assert [(turn.date() - local[0].date()).days for turn in local] == list(range(6))
    for turn in local:
        is_skipped = (turn.month, turn.day, hour) == (3, 31, 2)
        assert (turn.hour, turn.minute) == ((3, 0) if is_skipped else (hour, 30))


@pytest.mark.parametrize("cron", ["", "mondays", "*/5 * * * *", "0 0 9 * * 1", "0 9 30 2 *"])
def test_a_schedule_that_is_wrong_or_too_dense_is_refused(cron):
    with pytest.raises(Refused, match=r"not a schedule|once an hour"):
        checked_cron(cron, datetime(2030, 1, 1, tzinfo=UTC))


def test_away_holds_what_hq_started_and_ends_with_one_summary(scene, office, daily):
    scene.slots = 0
    scene.wait(hours=1)
    with office.tact() as tact:
        held = [tact.create(parent="T1"), tact.create()]
    wanted = scene.say()
    with office.tact() as tact:
        tact.specify(wanted, surface=None, title="The price list")
        also_wanted = tact.create()
    assert "Mon 18 March at 09:00" in office.type("/away 2 weeks")
    scene.slots = 4
    scene.submit(scene.start(wanted), paths=())
    scene.accept(wanted)
    assert scene.task(also_wanted).state is State.WORKING
    before = len(office.said())
    office.walk(days=13)
    assert office.is_idle()
    assert {scene.task(name).state for name in held} == {State.OPEN}
    scene.wait(days=1)
    scene.wait(hours=1)
    (summary,) = office.said()[before:]
    assert "1 done" in summary
    assert summary.endswith(f"1 missed routine.\n✓ {wanted} The price list")
    assert {scene.task(name).state for name in held} == {State.WORKING}


def test_coming_back_early_lets_the_missed_turn_come(scene, office, daily):
    office.type("/away 20.03")
    scene.wait(days=3)
    assert office.is_idle()
    office.type("/away off")
    assert scene.tact()[1] == ["T1"]
    assert office.type("/away off").startswith("You are not away.")


def test_away_holds_what_a_tact_starts_after_it_began(scene, office, daily):
    scene.wait(hours=1)
    with office.tact() as tact:
        office.type("/away 2 weeks")
        tact.specify("T1", surface=None)
        made = tact.create(surface=None)
    assert scene.start("T1") is scene.start(made) is None
    scene.slots = 0
    scene.wait(days=10)
    office.type("/routines stop R1")
    office.type("/away off")
    office.walk(hours=1)
    assert office.is_idle()  # the hold has made nothing stale
    scene.slots = 4
    assert scene.start("T1")
    assert scene.start(made)


def test_away_frees_what_the_owners_work_comes_to_need(scene, office, daily):
    scene.wait(hours=1)
    with office.tact() as tact:
        office.type("/away 2 weeks")
        report, first, unwanted = tact.create(parent="T1"), tact.create(), tact.create()
        second = tact.create(blocked_by=[first])
    scene.dispatch()
    whole, again = scene.say(), scene.say("the sales report, now")
    with office.tact() as tact:
        tact.create(parent=whole, blocked_by=[second])
        tact("fold", task=again, into="T1")
    assert scene.start(first)
    assert scene.start(report)
    assert scene.start(unwanted) is None


def test_away_keeps_events_and_their_waiting_work_for_the_owners_return(scene, office):
    add(scene.db)
    scene.slots = 0
    work, before = scene.specify(send(scene.db, "1", thread="a")), send(scene.db, "2")
    office.type("/away 2 weeks")
    scene.slots = 4
    during = [send(scene.db, "3"), send(scene.db, "4", thread="a")]
    office.walk(days=13)
    assert not scene.live_runs()
    office.type("/away off")
    assert "4 held tasks" in office.said()[-1]
    assert scene.start(work) and scene.tact()[1] == [before, *during]


def test_an_events_work_starts_at_the_tap_or_word_of_an_owner_who_is_away(scene, office):
    add(scene.db, asks_first=True)
    add(scene.db, "mail")
    work = scene.specify(send(scene.db))
    scene.dispatch()
    office.type("/away 2 weeks")
    scene.tap("Start")
    assert scene.start(work)
    reply = scene.say("do this one now", about=(letter := send(scene.db, name="mail")))
    with office.tact() as tact:
        tact("show_task", task=letter)
        tact.specify(letter)
        tact("answer", task=reply, text="On it.")
    assert scene.start(letter)


def test_a_long_storm_while_away_is_one_item_and_leaves_earlier_events_alone(scene, office):
    add(scene.db, rate=2)
    office.type("/away 2 weeks")
    letter = send(scene.db, "letter")
    scene.wait(days=1)
    for number in range(9):
        storm = send(scene.db, str(number))
        scene.wait(minutes=11)
    assert office.is_idle()
    office.type("/away off")
    assert scene.tact()[1] == [letter, storm]
    assert scene.task(storm).title == "9 events from alerts"
