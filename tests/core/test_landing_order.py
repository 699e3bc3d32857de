"""Parts of one request on two surfaces are built side by side, and land in order on one tap."""

import pytest

from hq_admin.doctor.graph import _is_miscounted, _where
from hq_core.base.errors import Refused
from hq_core.model.actors import OWNER
from hq_core.records.delivery.operations import controlled_operation
from hq_core.records.delivery.recipe import Recipe
from hq_core.records.delivery.surfaces import add_surface
from hq_core.rules.delivery.merge_all import request_all_merges
from hq_core.rules.delivery.merge_line import request_merge
from hq_core.rules.delivery.merges import record_merge, report_merge_blocked
from hq_core.rules.delivery.setbacks import conflict_setback, send_back
from hq_core.rules.tasks.close import cancel
from hq_core.rules.team.specification import create_task
from tests.scene import CHECK, PRODUCER, spec


def split(scene, *parts):
    """T1 and its parts T2, T3 and so on. Each is a surface, and the parts that it waits for."""
    with scene.on(scene.say()) as (tx, whole):
        add_surface(tx, "web", "/srv/web", "main", Recipe(checks=(CHECK,)))
        for surface, *blockers in parts:
            create_task(tx, 1, PRODUCER, spec(surface=surface, blocked_by=blockers), whole)


def both_ready(scene):
    split(scene, ["shop"], ["web", "T2"])
    scene.accepted("T2"), scene.accepted("T3"), scene.dispatch()


def merge(scene, outcome=lambda tx, operation: record_merge(tx, operation, ("a" * 40, "b" * 40))):
    """Ends the one merge that is due, and returns its task's id."""
    job = scene.claim("merge")
    assert scene.claim("merge") is None
    with scene.db.write() as tx:
        outcome(tx, operation := controlled_operation(tx, job.id))
    scene.dispatch()
    return operation.task_id


def lines(scene):
    return [each for each in scene.messages() if "Merge" in dict(each.buttons)]


def test_the_second_starts_at_acceptance_and_one_tap_lands_both_in_order(scene):
    split(scene, ["shop"], ["web", "T2"])
    scene.in_review("T2")
    assert scene.start("T3") is None
    scene.accept("T2"), scene.dispatch()
    assert not lines(scene)
    scene.accepted("T3"), scene.dispatch(), scene.dispatch()
    [line] = [each for each in scene.messages() if each.loud]
    assert lines(scene)[0].id == line.id and "Merge all" not in scene.buttons()
    assert "T2 shop · 1 check passed" in line.text and "→ T3 web · 1 check passed" in line.text
    with scene.on("T3") as (tx, second):
        assert not _where(tx, _is_miscounted())
        with pytest.raises(Refused, match="T3 lands after T2"):
            request_merge(tx, second)
    scene.tap("Merge")
    assert [merge(scene), merge(scene)] == [2, 3]
    assert not lines(scene) and scene.task("T1").state == "review"


def test_a_conflict_in_the_first_stops_the_second_which_is_judged_again(scene):
    both_ready(scene)
    scene.tap("Merge")
    merge(scene, lambda tx, operation: send_back(tx, operation, conflict_setback(["pay.conf"])))
    assert scene.claim("merge") is None and not lines(scene)
    assert any("T3 is not merged, because T2" in each.text for each in scene.messages())
    assert scene.task("T3").state == "review"
    with pytest.raises(Refused, match="waits for T2"):
        scene.accept("T3")
    scene.accepted("T2"), scene.accept("T3"), scene.dispatch()
    assert len(lines(scene)) == 1


def test_after_a_held_up_merge_a_button_lands_what_is_left(scene):
    def held_up(tx, operation):
        report_merge_blocked(tx, operation, "Files are in the way.")

    both_ready(scene)
    scene.tap("Merge")
    assert merge(scene, held_up) == 2 and scene.claim("merge") is None
    scene.tap("Merge")
    assert [merge(scene), merge(scene, held_up)] == [2, 3]
    assert [line.task_id for line in lines(scene)] == [3]
    scene.tap("Merge")
    assert merge(scene) == 3


def test_the_button_is_void_once_a_part_is_gone_and_the_rest_gets_its_own(scene):
    both_ready(scene)
    button = scene.buttons()["Merge"]
    with scene.on("T3") as (tx, second):
        cancel(tx, second, OWNER)
    scene.press(button)
    assert scene.claim("merge") is None
    assert [(line.task_id, line.loud) for line in lines(scene)] == [(2, True)]


def test_the_first_can_land_alone_and_merge_all_keeps_the_order(scene):
    split(scene, ["shop"], ["web", "T2"], ["shop", "T3"])
    scene.accepted("T2")
    scene.tap("Only this part")
    assert merge(scene) == 2
    scene.accepted("T3"), scene.accepted("T4")
    with scene.db.write() as tx:
        request_all_merges(tx)
    assert [merge(scene), merge(scene)] == [3, 4]


def test_work_that_needs_a_merge_first_does_not_hold_that_merge_back(scene):
    split(scene, ["shop"], ["shop", "T2"], ["web", "T2", "T3"])
    apart = scene.specify(surface="web", blocked_by=["T2"])
    scene.accepted("T2")
    assert [scene.start(name) for name in ("T3", "T4", apart)] == [None] * 3
    assert [line.task_id for line in lines(scene)] == [2]
