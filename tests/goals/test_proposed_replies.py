"""A proposal as the owner meets it: as a reply, on the board, and after an absence."""

from datetime import timedelta

import pytest

from hq_core.base.errors import Refused
from hq_core.base.storage import preferences
from hq_core.model.tasks import State
from hq_core.records.routines.away import away_until

BUDGET = {"kind": "budget", "fields": {"usd": 10}, "why": "You asked for more."}


def test_a_proposal_is_the_whole_reply_to_one_message(scene, office):
    first, second = scene.say(), scene.say()
    with office.tact() as tact:
        with pytest.raises(Refused, match="needs a reply"):
            tact("answer", task=first, text="Tap it.", quiet=True)
        assert 'the button "Set it"' in tact("propose", **BUDGET)
        tact("answer", task=first, text="Tap it.", quiet=True)
        with pytest.raises(Refused, match="needs a reply"):
            tact("answer", task=second, text="Hello.", quiet=True)
        tact("answer", task=second, text="Hello.")
    assert scene.task(first).state is State.DONE
    assert "Tap it." not in office.said() and "Hello." in office.said()


def test_a_waiting_proposal_is_counted_on_return_and_named_on_the_board(scene, office):
    name = scene.say()
    office.type("/away 3 days")
    with office.tact() as tact:
        tact("propose", **BUDGET)
        tact("answer", task=name, text="Proposed.", quiet=True)
    office.type("/away off")
    assert office.said()[-1].endswith("\nWaiting for you: 1 (see /board).")
    office.type("/board")
    board = next(
        text for text in office.said() if "\nThe producer of main asks" in text and "·" in text
    )
    assert "You asked for more" not in board


def test_the_owner_says_in_words_that_they_are_leaving(scene, office):
    name, back = scene.say(), (scene.now + timedelta(days=3)).date()
    with office.tact() as tact:
        tact("propose", kind="away", fields={"until": back.isoformat()})
        tact("answer", task=name, text="Proposed.", quiet=True)
    with scene.db.read() as tx:
        assert away_until(tx) is None
    scene.press(scene.messages()[-1].buttons[0][1])
    with scene.db.read() as tx:
        assert away_until(tx).date() == back


@pytest.mark.parametrize("first_task", ["", "A page of prices"])
def test_a_first_request_is_not_asked_for_twice(scene, office, first_task):
    with scene.db.write() as tx:
        preferences.AWAITS_FIRST_SURFACE.set(tx, True)
    name = scene.say()
    with office.tact() as tact:
        tact("propose", kind="new_project", fields={"name": "site", "first_task": first_task})
        tact("answer", task=name, text="Proposed.", quiet=True)
    scene.press(scene.messages()[-1].buttons[0][1])
    with scene.db.read() as tx:
        assert bool(preferences.AWAITS_FIRST_SURFACE.get(tx)) == (not first_task)
