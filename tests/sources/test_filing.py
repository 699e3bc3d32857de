from sqlalchemy import func, select

from hq_core.model.inbox import Words
from hq_core.model.sources import OutsideEvent
from hq_core.model.tasks import Origin, State, Task
from tests.sources.conftest import add, send


def test_an_event_is_filed_once_and_is_no_words(scene, alerts):
    assert [send(scene.db), send(scene.db)] == ["T1", None]
    item = scene.task("T1")
    assert (item.origin, item.source_id) == (Origin.EVENT, alerts.id)
    assert item.body == "KeyError in checkout"
    with scene.db.read() as tx:
        assert tx.scalars(select(OutsideEvent.count)).all() == [2]
        assert tx.scalars(select(Words)).all() == []


def test_long_keys_that_differ_only_at_their_end_are_two_events(scene, alerts):
    keys = ["я" * 9000 + end for end in "aba"]
    assert [send(scene.db, key) for key in keys] == ["T1", "T2", None]


def test_a_thread_follows_its_first_item(scene, alerts):
    for key in "abc":
        send(scene.db, key, thread="order 7")
    assert [scene.task(name).about_id for name in ("T1", "T2", "T3")] == [None, 1, 1]


def test_a_storm_is_one_item_with_a_count_and_one_message(scene):
    add(scene.db, rate=3)
    for number in range(40):
        send(scene.db, str(number))
    with scene.db.read() as tx:
        waiting = tx.scalars(select(Task).filter_by(state=State.INBOX)).all()
        assert [task.title for task in waiting] == ["40 events from alerts"]
        assert tx.scalar(select(func.count()).where(OutsideEvent.task_id == waiting[0].id)) == 40
    assert len(scene.messages()) == 1
