"""Steering as a working role receives it."""

import pytest

from hq_core.records.team.runs import recent_activity
from hq_core.rules.steering import pauses
from tests.host.processes import await_file, until
from tests.standins.model import FIX, agreeable_producer, bash, hq, specify

HELD = "touch begun; until [ -e /hq/files/go ]; do sleep 0.05; done; echo held-$((1+1))"


@pytest.fixture
def direct(crew):
    """Has the producer make these calls in one tact, and returns what it heard."""
    orders, heard = [], []

    def producer(talk):
        if not orders:
            yield from agreeable_producer(talk)
            return
        while orders:
            heard.append((yield orders.pop(0)))
        yield hq("answer", task=talk.items[0][0], text="Passed on.")

    def send(*calls):
        orders.extend(calls)
        crew.await_state("done", crew.say("one more thing"))
        until(lambda: all(run.ended_at for run in crew.runs("producer")))
        return heard

    crew.model.producer = producer
    return send


def hold(crew, role):
    """Returns once the role is in its held command, with what lets that command end."""
    crew.model.role = role
    crew.specify()
    job_folder = await_file(crew.settings.home, "begun").parents[2]
    return (job_folder / "files/go").touch


def remark(level, fact):
    return hq("steer", task="T1", level=level, fact=fact, instruction="Mind it.")


def test_amber_waits_for_the_command_and_stops_the_rest_of_the_turn(crew, direct):
    heard = []

    def builder(talk):
        yield bash("echo so-far > draft.txt")
        yield hq("comment", task="T1", text="Begun.")
        heard.append((yield [bash(HELD), bash("touch too-late")]))
        heard.append((yield bash(f"ls; {FIX}")))
        yield hq("submit", task="T1", summary="Done.")

    let_go = hold(crew, builder)
    with crew.db.read() as tx:
        until(lambda: any("begun" in a.text for a in recent_activity(tx, crew.runs("coder")[0], 9)))
    watched, *_ = direct(
        hq("show_task", task="T1"), remark("amber", "amber-fact"), remark("note", "aside")
    )
    assert "+so-far" in watched and "touch begun" in watched
    let_go()
    crew.await_button()
    assert "held-2" in heard[0] and "CP-1" in heard[0] and "did not run" in heard[0]
    assert "too-late" not in heard[1]
    assert "aside" not in crew.model.incarnations[0].heard
    assert "aside" in crew.model.tacts[-1].opening


@pytest.mark.parametrize(
    ("call", "fact"),
    [
        (remark("red", "That is production, not dev."), "That is production, not dev."),
        (specify("T1", outcome="Make it blue."), "outcome: Make it blue."),
    ],
)
def test_red_stops_a_role_in_the_middle_of_its_command(crew, direct, call, fact):
    heard = []

    def straying(talk):
        yield bash(f"{HELD}; touch deployed-to-production")
        heard.append(talk.heard)
        yield bash(FIX)
        yield hq("submit", task="T1", summary="Done.")

    hold(crew, straying)
    direct(call)
    line = crew.await_button()
    assert fact in heard[0] and "held-2" not in heard[0]
    assert "2 files" in line.text
    assert len(crew.runs("coder")) == 1


def test_a_pause_lets_the_command_end_and_a_successor_finds_the_files(crew):
    heard = []

    def builder(talk):
        if len(crew.model.incarnations) == 1:
            yield bash(f"{HELD} > result.txt")
        heard.append((yield bash(f"cat result.txt; git status --short; {FIX}")))
        yield hq("submit", task="T1", summary="Done.")

    let_go = hold(crew, builder)
    with crew.db.write() as tx:
        pauses.pause(tx)
    let_go()
    crew.await_state("open")
    assert not heard
    with crew.db.write() as tx:
        pauses.resume(tx)
    crew.await_button()
    assert "held-2" in heard[0] and "?? result.txt" in heard[0]
