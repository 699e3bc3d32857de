from hq_core.records.jobs.hosts import register_host
from hq_core.rules.team.hires import HIRES_A_PASS


def test_work_on_a_path_takes_no_place_on_a_host_that_cannot_see_it(scene):
    scene.slots = 1
    with scene.db.write() as tx:
        register_host(tx, "far", 2, ["shop"])
    names = [scene.specify(), scene.specify(), scene.specify(role="writer", surface=None)]
    scene.dispatch(), scene.dispatch()
    assert [scene.task(name).state for name in names] == ["working", "open", "working"]


def test_a_large_wave_is_hired_over_several_passes(scene):
    scene.slots = 100
    for _ in range(HIRES_A_PASS + 1):
        scene.specify()
    for hired in (HIRES_A_PASS, HIRES_A_PASS + 1):
        scene.dispatch()
        assert len(scene.live_runs()) == hired
