"""Tasks that conflict with each other are reworked one at a time."""

import pytest

from hq_core.model.actors import OWNER
from hq_core.rules.steering.pauses import stop_task
from hq_core.rules.tasks.close import cancel
from hq_core.views.tasks.waits_for import waits_for
from tests.forges.rig import Rig
from tests.git.shop import COMMIT


def note(name, file="notes.txt"):
    return f"echo {name} >> {file}; {COMMIT}"


def states(rig, names):
    return [rig.state(name) for name in names]


def test_each_is_reworked_once_on_the_base_that_holds_the_one_before(scene, shop):
    rig = Rig(scene, shop.path)
    names = [rig.deliver(note(f"T{n}")) for n in range(1, 6)]
    rig.tap("Merge all")
    assert rig.told("It will be reworked after T2, T3.") == 1
    with rig.on("T3") as (tx, task):
        assert waits_for(tx, task).what == "T2"
    for n, name in enumerate(names[1:], 1):
        assert states(rig, names) == ["done"] * n + ["working"] + ["open"] * (4 - n)
        rig.deliver(note(name), name, afresh=True), rig.tap("Merge")
    assert shop.sh("cat notes.txt").split() == ["notes", *names]
    assert [rig.history(name).count("hired") for name in names] == [1, 2, 2, 2, 2]


@pytest.mark.parametrize("step_aside", [stop_task, lambda tx, task: cancel(tx, task, OWNER)])
def test_no_task_waits_for_other_files_or_for_a_task_set_aside(scene, shop, step_aside):
    rig = Rig(scene, shop.path)
    names = [rig.deliver(note(n, file)) for n, file in enumerate(["a", "a", "a", "b", "b"])]
    rig.tap("Merge all")
    assert states(rig, names) == ["done", "working", "open", "done", "working"]
    with rig.on("T2") as (tx, task):
        step_aside(tx, task)
    assert rig.start("T3") is not None


def test_a_conflict_with_a_folder_that_hq_renamed_is_no_failure(scene, shop):
    shop.sh(f"mkdir docs; {note('old', 'docs/old')}")
    rig = Rig(scene, shop.path)
    rig.deliver(f"mv docs manual; {COMMIT}"), rig.deliver(note("new", "docs/new"))
    rig.tap("Merge all")
    assert {"conflicted", "could not land"} & set(rig.history("T2")) == {"conflicted"}


def test_conflicts_with_hqs_own_landings_are_no_failures_unless_they_stay_unresolved(scene, shop):
    rig = Rig(scene, shop.path)
    name = rig.specify()
    for n in range(4):
        rig.deliver(note("late"), name, afresh=True)
        late = rig.buttons()["Merge"]
        rig.deliver(note(n)), rig.tap("Merge")
        rig.press(late), rig.run()
        assert rig.state(name) == "working" and "Try again" not in rig.buttons()
    for _ in range(3):
        rig.deliver("true", name), rig.tap("Merge")
    assert "Try again" in rig.buttons()
