"""What becomes of an event in the end: a fix that holds or does not, or a dismissal."""

from datetime import timedelta

from bot.commands.sources import sources
from hq_core.model.tasks import State
from hq_core.views.briefings.sources import for_role
from hq_core.views.chat.digest import digest_since
from tests.sources.conftest import arrive, send
from tests.standins.model import agreeable_producer, specify


def test_the_same_key_after_a_merged_fix_reopens_with_what_was_tried(crew, alerts):
    def producer(talk):
        for item, state in talk.items:
            if state == "review":
                yield from agreeable_producer(talk)
            else:
                yield specify(item)

    crew.model.producer = producer
    send(crew.db, may_recur=True)
    assert crew.await_button().text.startswith("Via alerts · ")
    assert send(crew.db, may_recur=True) is None  # the fix is not merged yet
    crew.tap("Merge")
    crew.await_state(State.DONE)
    crew.await_rest()
    crew.slots = 0
    assert send(crew.db) is None  # a message that is delivered twice is no news
    assert [send(crew.db, may_recur=True) for _ in range(2)] == ["T2", None]
    crew.await_state(State.OPEN, "T2")
    with crew.on("T2") as (tx, task):
        for text in (crew.model.tacts[-1].opening, for_role(tx, task)):
            assert "Its summary: Cards are accepted.\nIt changed: pay.conf" in text


def test_a_return_that_was_dismissed_comes_again_only_after_a_day(scene, alerts, tact, merge):
    merge(scene.accepted(scene.specify(arrive(scene))))
    again = arrive(scene, may_recur=True)
    with tact() as now:
        now.call("answer", task=again, text="Not deployed yet.", quiet=True)
    scene.wait(hours=23)
    assert send(scene.db, may_recur=True) is None
    scene.wait(hours=2)
    arrive(scene, may_recur=True)
    with tact() as now:
        assert now.items == ["T3"] and "T1, merged 2030-03-04" in now.opening


def test_dismissed_events_are_silent_counted_and_found(scene, alerts, tact):
    scene.specify(arrive(scene, "real"))
    scene.slots, spam = 0, arrive(scene, "spam", "Buy pills", may_recur=True)
    with tact() as now:
        now.call("answer", task=spam, text="An advertisement.", quiet=True)
    assert send(scene.db, "spam", may_recur=True) is None and scene.messages() == []
    with scene.db.write() as tx:
        digest = digest_since(tx, scene.now - timedelta(days=1))
        assert "Events from alerts: 2, 1 dismissed" in digest
        assert sources(tx, "dismissed") == "T2 alerts: Buy pills ×2 — dismissed · An advertisement."
        assert sources(tx, "events alerts").endswith("T1 alerts: KeyError in checkout — open")
