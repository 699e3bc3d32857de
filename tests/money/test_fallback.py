"""Which model a new run gets: its own, a stronger one, or the fallback."""

from datetime import timedelta

import pytest

from hq_core.records.budgets.prices import set_price
from hq_core.rules.budgets.cool_down import Fault, note_fault
from tests.roles.shelf import change_role
from tests.standins.model import hq, specify

SPARE = "qwen3@ollama"


@pytest.fixture
def spare(scene):
    scene.settings = scene.settings.model_copy(update={"fallback_model": SPARE})
    with scene.db.write() as tx:
        set_price(tx, SPARE, 0, 0)


def fail(scene, fault, provider="main", **pause):
    with scene.db.write() as tx:
        note_fault(tx, provider, fault, timedelta(**pause), by_probe=False)


def test_roles_and_tacts_go_to_the_fallback_while_a_provider_is_stopped(scene, spare):
    fail(scene, Fault.CREDIT)
    assert scene.start(scene.specify()).model == SPARE
    scene.say()
    assert scene.tact()[0].model == SPARE
    scene.tap("Try again")
    assert scene.start(scene.specify()).model == scene.settings.role_model


def test_a_short_pause_is_waited_out_and_a_long_one_is_not(scene, spare):
    fail(scene, Fault.BUSY, seconds=20)
    assert scene.start(scene.specify()) is None
    fail(scene, Fault.BUSY, minutes=5)
    assert scene.start("T1").model == SPARE
    scene.wait(minutes=5)
    assert scene.start(scene.specify()).model == scene.settings.role_model


def test_a_role_can_have_its_own_fallback_or_none(scene, spare):
    with scene.db.write() as tx:
        set_price(tx, "small@ollama", 0, 0)
        change_role(tx, 1, "coder", {"fallback_model": "same"})
        change_role(tx, 1, "writer", {"fallback_model": "small@ollama"})
    fail(scene, Fault.KEY)
    assert scene.start(scene.specify()) is None
    assert scene.start(scene.specify(role="writer")).model == "small@ollama"


def test_work_waits_when_the_fallback_is_out_too(scene, spare):
    fail(scene, Fault.KEY)
    fail(scene, Fault.DROPPED, "ollama", minutes=2)
    assert scene.start(scene.specify()) is None
    scene.wait(minutes=2)
    assert scene.start("T1").model == SPARE


def test_the_producer_starts_a_hard_task_on_the_stronger_model(crew):
    def producer(talk):
        parts = specify("T1").arguments
        task = parts.pop("task")
        yield hq("create_task", **parts, hard=True)
        yield hq("create_task", **parts)
        yield hq("create_task", **parts, hard=True)
        yield hq("specify", task="T4", **parts | {"role": "writer"})
        yield hq("specify", task=task, **parts, hard=True)

    crew.slots, crew.model.producer = 0, producer
    crew.say()
    crew.await_state("open")
    senior = crew.settings.producer_model
    assert [crew.task(f"T{n}").model for n in (1, 2, 3, 4)] == [senior, senior, None, None]
