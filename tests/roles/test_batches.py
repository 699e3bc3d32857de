from hq_core.team.hiring import hand_next
from tests.roles.shelf import role_of


def test_a_batch_leaves_work_that_needs_the_stronger_model_to_a_run_of_its_own(scene):
    run = scene.start(scene.specify())
    role, returned = role_of(scene, "coder"), scene.specify()
    for returns, is_handed in ((2, False), (1, True)):
        with scene.on(returned) as (_, task):
            task.round = returns
        with scene.as_run(run) as (tx, live):
            assert hand_next(tx, scene.settings, live, role) is is_handed
