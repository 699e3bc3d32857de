import pytest
from sqlalchemy import update

from hq_core.base.errors import Refused
from hq_core.model.actors import OWNER
from hq_core.model.delivery import Surface
from hq_core.model.tasks import State
from hq_core.records.delivery.snapshots import starting_point
from hq_core.records.delivery.submissions import submission_of
from hq_core.records.tasks.records import comments_of
from hq_core.records.team.reviews import ask_review
from hq_core.rules.delivery import acceptance
from hq_core.rules.tasks.close import cancel
from hq_core.views.tasks.waits_for import waits_for
from tests.roles.shelf import change_role
from tests.scene import PRODUCER


def ask(scene, name, focus=""):
    with scene.on(name) as (tx, task):
        return ask_review(tx, task, PRODUCER, focus).name


def want_reviews(scene):
    with scene.db.write() as tx:
        tx.execute(update(Surface).values(wants_review=True))


def test_the_verdict_waits_for_the_findings(scene):
    name = scene.in_review()
    review = ask(scene, name, "Refunds.\n\nAnd rounding.")
    assert scene.tact() == (None, [])
    with pytest.raises(Refused, match="A reviewer is reading T1"):
        scene.accept(name)
    with pytest.raises(Refused, match="is being reviewed"):
        ask(scene, name)
    with scene.on(name) as (tx, task):
        assert waits_for(tx, task).what == review
        frozen = submission_of(tx, task).snapshot.tip
    with scene.on(review) as (tx, own):
        work, takes_new_base = starting_point(tx, own)
        assert (work.tip, takes_new_base) == (frozen, False)
        assert own.outcome.endswith("Refunds. And rounding.")

    scene.submit(scene.start(review), paths=())

    assert scene.task(review).state is State.DONE
    assert scene.messages() == []
    assert scene.tact()[1] == [name]
    with scene.on(name) as (tx, task):
        found = comments_of(tx, task)[-1]
        assert (found.author, found.kind) == ("reviewer-1", "review")
    with pytest.raises(Refused, match="has had its review"):
        ask(scene, name)
    scene.accept(name)


def test_a_surface_has_each_passing_commit_reviewed(scene):
    want_reviews(scene)
    name = scene.in_review(exit_code=1)
    assert "asked for a review" not in scene.history(name)
    with scene.on(name) as (tx, task):
        acceptance.return_task(tx, task, PRODUCER, "Make it pass.", "It fails.")
    scene.in_review(name)
    assert (scene.task("T2").role, scene.task("T2").about_id) == ("reviewer", 1)
    assert scene.tact() == (None, [])


def test_a_waiver_does_not_waive_the_review(scene):
    want_reviews(scene)
    name = scene.in_review(exit_code=1, on_base=1)
    with scene.on(name) as (tx, task):
        acceptance.ask_waiver(tx, task, PRODUCER, "It fails on the base too.")
    scene.press(next(iter(scene.buttons().values())))
    with pytest.raises(Refused, match="A reviewer is reading"):
        scene.accept(name)


@pytest.mark.parametrize(("cancelled", "to_decide"), [("T1", []), ("T2", ["T1"])])
def test_cancelling_either_strands_neither(scene, cancelled, to_decide):
    ask(scene, scene.in_review())
    with scene.on(cancelled) as (tx, task):
        cancel(tx, task, OWNER)
    assert scene.tact()[1] == to_decide
    assert scene.task("T2").state is State.CANCELLED


def test_there_is_no_review_before_a_submission(scene):
    with pytest.raises(Refused, match="nothing to read"):
        ask(scene, scene.specify())


@pytest.mark.parametrize(
    ("changes", "usual", "third"),
    [
        ({}, "claude-sonnet-5-5", "claude-opus-5-5"),
        ({"stronger_model": "same"}, "claude-sonnet-5-5", "claude-sonnet-5-5"),
        ({"model": "claude-haiku-4-5"}, "claude-haiku-4-5", "claude-haiku-4-5"),
        ({"stronger_model": "claude-opus-4-5"}, "claude-sonnet-5-5", "claude-opus-4-5"),
    ],
)
def test_two_returns_bring_a_stronger_model(scene, changes, usual, third):
    with scene.db.write() as tx:
        change_role(tx, 1, "coder", changes)
    name, models = scene.specify(), []
    for _ in range(3):
        models.append((run := scene.start(name)).model)
        scene.submit(run)
        scene.check()
        with scene.on(name) as (tx, task):
            acceptance.return_task(tx, task, PRODUCER, "Again.", "It is wrong.")
    assert models == [usual, usual, third]
