"""Work that changed nothing is not called done."""

import pytest

from hq_core.rules.team.specification import create_task
from tests.scene import PRODUCER, spec


def deliver_nothing(scene, name):
    scene.submit(scene.start(name), paths=())
    scene.accept(name)
    return scene.messages()[-1].text


def test_the_owner_is_told_that_nothing_changed(scene):
    assert deliver_nothing(scene, scene.specify()) == (
        "T1 ended with nothing changed in shop: Accept card payments\n\nCards work."
    )


def test_an_answer_that_needs_no_repository_is_done(scene):
    assert deliver_nothing(scene, scene.specify(surface=None)).startswith("T1 is done")


@pytest.mark.parametrize("has_letter", [False, True])
def test_a_request_changed_nothing_only_if_none_of_its_parts_did(scene, has_letter):
    with scene.on(scene.say()) as (tx, whole):
        code, letter = (create_task(tx, 1, PRODUCER, spec(surface=s), whole) for s in ("shop", ""))
    deliver_nothing(scene, code.name)
    scene.submit(scene.start(letter.name), paths=["letter.md"] if has_letter else [])
    scene.accept(letter.name), scene.accept("T1")
    assert scene.messages()[-1].text.startswith("T1 is done" if has_letter else "T1 ended with no")
