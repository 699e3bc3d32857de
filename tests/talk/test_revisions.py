"""Small wishes do not interrupt, and a packet never holds a stale outcome."""

import pytest

from hq_core.base.errors import Refused
from hq_core.base.storage import preferences
from hq_core.rules.steering import phases
from hq_core.rules.steering.packets import standing_remarks, unheard_packet
from hq_core.views.steering.report import report_text, steering_report


@pytest.fixture
def wish(working, tact):
    """The owner writes about the work, and one tact revises it."""

    def send(*, folds_first=True, **revision):
        working.scene.wait(seconds=1)
        name = working.scene.say("one more thing", about=working.name)
        working.scene.wait(seconds=1)
        calls = [("fold", {"task": name, "into": "T1"}), ("specify", {"task": "T1"} | revision)]
        with tact() as now:
            for tool, arguments in calls if folds_first else calls[::-1]:
                now.call(tool, **arguments)

    return send


def unheard(scene):
    with scene.db.read() as tx:
        return (packet := unheard_packet(tx, 1)) and packet.level


def told(scene):
    return sum("I interrupted" in message.text for message in scene.messages())


@pytest.mark.parametrize("folds_first", [True, False])
def test_of_four_wishes_only_the_urgent_one_stops_the_work(scene, working, wish, folds_first):
    wish(outcome="Green.", level="amber", folds_first=folds_first)
    wish(sources="The style guide.", level="amber", folds_first=folds_first)
    working.tact(("amber", "The logo moved."))
    assert (unheard(scene), told(scene)) == ("amber", 0)
    wish(boundaries="Not production.", level="red", folds_first=folds_first)
    assert (unheard(scene), told(scene)) == ("red", 1)
    wish(outcome="Blue.", level="amber", folds_first=folds_first)
    heard = working.hear()
    assert "cannot wait" in heard and "Green." not in heard and heard.count("outcome:") == 1
    pieces = ["Not production.", "Blue.", "The style guide.", "The logo moved."]
    assert sorted(pieces, key=heard.index) == pieces
    assert "done_when" not in heard and told(scene) == 1


def test_a_small_wish_waits_out_a_quiet_window_but_comes_before_the_submission(working, wish):
    wish(outcome="Green.", level="amber")
    assert "is not urgent" in working.hear()
    wish(outcome="Blue.", level="amber")
    assert working.hear() is None
    heard = working.do(phases.hear_before_submitting)
    assert "outcome: Blue." in heard and "Green." not in heard
    working.comment()
    with working.scene.on("T1") as (tx, task):
        assert not standing_remarks(tx, task), "a successor reads them in the specification"


def test_the_latest_urgent_step_is_first(working):
    working.tact(("red", "Wrong branch."))
    working.hear()
    working.tact(("red", "It is production."))
    assert "1. It is production." in working.hear()
    assert told(working.scene) == 0, "the owner said nothing"


def test_a_revision_keeps_what_it_leaves_out_or_blank(scene, wish):
    before = scene.task("T1")
    wish(outcome="Blue.", title="", sources=" ", role=None, level="")
    after = scene.task("T1")
    assert after.outcome == "Blue." and unheard(scene) == "red"
    for kept in ("title", "role", "surface_id", "sources", "done_when"):
        assert getattr(after, kept) == getattr(before, kept)


def test_a_first_specification_needs_every_part(scene, tact):
    name = scene.say()
    with pytest.raises(Refused, match="needs: title, boundaries, sources, deliverable, done_when"):
        tact().call("specify", task=name, role="coder", outcome="Cards work.")
    assert scene.task(name).state == "inbox"


def test_the_report_names_the_worst_phase(scene, working):
    def report(language):
        with scene.db.write() as tx:
            preferences.LANGUAGE.set(tx, language)
            return report_text(tx, steering_report(tx, 1))

    assert "(phases: 1)\n" in report("en")
    working.tact(("amber", "one"))
    working.phase(20)
    working.tact(("amber", "two"), ("amber", "three"), ("note", "four"))
    assert "2 a phase (phases: 2); the worst phase had 3 (T1 build)\n" in report("en")
    assert "этап: 3 (T1 build)\n" in report("ru")
