from datetime import timedelta

import pytest

from hq_core.base.errors import Refused
from hq_core.model.steering import Fate, Packet, PhaseKind
from hq_core.records.jobs.leases import renew
from hq_core.rules.steering import phases
from hq_core.rules.steering.packets import standing_remarks
from hq_core.rules.steering.quiet_window import set_quiet_minutes
from hq_core.rules.steering.remarks import withdraw_remark
from hq_core.views.steering.report import steering_report
from tests.scene import PRODUCER


@pytest.fixture
def quiet(working):
    """In a quiet window, with one remark gathered."""
    working.phase(20)
    working.tact(("amber", "first"))
    assert working.hear()
    (steered,) = working.tact(("amber", "late"))
    assert steered.until == working.scene.now + timedelta(minutes=30)
    assert working.hear() is None
    return working


def test_four_true_remarks_in_five_minutes_arrive_as_one_packet(working):
    facts = ["one", "two", "three", "four"]
    for fact in facts:
        working.tact(("amber", fact), ("note", f"aside {fact}"))
        working.scene.wait(seconds=75)
    heard = working.hear()
    assert [line.split()[1] for line in heard.splitlines() if line[0].isdigit()] == facts
    assert "CP-4" in heard and "replaces CP-1, CP-2, CP-3" in heard
    assert "aside" not in heard
    assert working.hear() is None


def test_remarks_wait_for_the_end_of_their_tact_even_if_it_crashes(working):
    working.tact(("amber", "survives"), ends=False)
    assert working.hear() is None
    working.scene.claim("tact")
    working.scene.now += timedelta(seconds=5)
    working.do(lambda tx, run, _: renew(tx, run.job_id))
    working.scene.wait(seconds=6, workers_live=False)
    assert "survives" in working.hear()


def test_a_checkpoint_ends_the_window_and_acknowledges_the_packet(quiet):
    quiet.comment()
    heard = quiet.hear()
    assert "late" in heard and "first" not in heard
    with quiet.scene.db.read() as tx:
        first = tx.get(Packet, 1)
        assert first.sealed_at and first.delivered_at and first.acknowledged_at


def test_the_deadline_ends_the_window(quiet):
    quiet.scene.wait(minutes=29)
    assert quiet.hear() is None
    quiet.scene.wait(minutes=1)
    assert "late" in quiet.hear()


def test_a_new_red_fact_ends_the_window_and_comes_first(quiet):
    quiet.tact(("red", "It is production."), ends=False)
    heard = quiet.hear()
    assert heard.index("1. It is production.") < heard.index("first") < heard.index("late")


@pytest.mark.parametrize("first_fails", [True, False])
def test_only_the_failure_of_the_phases_own_process_ends_the_window(quiet, first_fails):
    quiet.do(phases.command_ended, failed=first_fails)
    quiet.do(phases.command_ended, failed=not first_fails)
    assert bool(quiet.hear()) is first_fails


@pytest.mark.parametrize(
    ("kind", "promised", "own", "quiet_minutes"),
    [
        ("diagnostic", 5, None, 10),
        ("build", 5, None, 30),
        ("build", 90, None, 90),
        ("build", 1, 3, 3),
    ],
)
def test_a_windows_length(working, kind, promised, own, quiet_minutes):
    if own:
        with working.scene.db.write() as tx:
            set_quiet_minutes(tx, 1, PhaseKind(kind), own)
    working.phase(promised, PhaseKind(kind))
    working.tact(("amber", "fact"))
    working.hear()
    assert working.quiet_until() == working.scene.now + timedelta(minutes=quiet_minutes)


def test_a_restart_keeps_the_window_and_the_packet_in_force(quiet):
    until = quiet.quiet_until()
    inherited = quiet.restart()
    assert "first" in inherited and "late" not in inherited
    assert quiet.quiet_until() == until
    assert quiet.hear() is None


def test_what_a_dead_incarnation_never_heard_goes_to_its_successor(working):
    working.tact(("amber", "unheard"))
    assert "unheard" in working.restart()


def test_submitting_delivers_what_is_unheard_even_in_a_window(quiet):
    assert "late" in quiet.do(phases.hear_before_submitting)
    assert quiet.do(phases.hear_before_submitting) is None


def test_red_needs_a_fact_and_the_same_fact_never_interrupts_twice(working):
    results = working.tact(("red", " . "), ("red", "Wrong target!"), ("red", "wrong  TARGET"))
    assert [each.why for each in results] == ["no fact", "", "same fact"]


def test_a_revision_is_a_red_fact_by_default_even_a_change_back(working):
    for colour in ("Blue.", "Green.", "Blue."):
        working.scene.specify(working.name, outcome=colour)
        heard = working.hear()
        assert "(RED)" in heard and f"outcome: {colour}" in heard
        working.comment()
    working.scene.specify(working.name, outcome="Blue.")
    assert working.hear() is None


def test_only_an_unheard_remark_can_be_withdrawn(working):
    kept, dropped = working.tact(("amber", "kept"), ("amber", "dropped"))
    with working.scene.on(working.name) as (tx, task):
        withdraw_remark(tx, task, PRODUCER, dropped.remark.id)
    assert "dropped" not in working.hear()
    with pytest.raises(Refused), working.scene.on(working.name) as (tx, task):
        withdraw_remark(tx, task, PRODUCER, kept.remark.id)


def test_a_phase_has_a_longest_length(working):
    with pytest.raises(Refused, match="at most 120 minutes"):
        working.phase(121)


def test_the_report_shows_a_bad_producer(working):
    working.scene.wait(minutes=10)
    working.tact(("amber", "same"))
    merged, _, refused = working.tact(("amber", "same"), ("red", "stop"), ("red", "stop"))
    assert (merged.remark.fate, refused.remark.fate) == (Fate.MERGED, Fate.REFUSED)
    working.hear()
    working.scene.wait(minutes=20)
    with working.scene.db.read() as tx:
        report = steering_report(tx, 1)
    assert (report.messages_per_phase, report.with_new_fact_percent) == (4, 50)
    assert (report.packets, report.amended_within_a_minute) == (2, 1)
    assert (report.working_minutes, report.longest_uninterrupted_minutes) == (30, 20)


def test_an_acknowledged_step_still_binds_a_successor(working):
    working.tact(("red", "It is production."))
    working.scene.specify(working.name, outcome="Blue.")
    working.hear()
    working.comment()
    with working.scene.on(working.name) as (tx, task):
        assert [each.fact for each in standing_remarks(tx, task)] == ["It is production."]
