"""News about work that is under way, with real roles, sandboxes and checks."""

from hq_core.model.actors import OWNER
from hq_core.rules.goals.priorities import reorder
from hq_core.rules.tasks.close import cancel
from tests.host.processes import await_file, until
from tests.scene import PRODUCER
from tests.standins.model import FIX, bash, hq
from tests.steering.test_new_words import fold_in

HELD = "touch begun; until [ -e /hq/files/go ]; do sleep 0.05; done"


def test_a_working_role_can_open_the_file_that_the_owner_has_just_sent(crew):
    heard = []

    def role(talk):
        yield bash(HELD)
        heard.append((yield bash("cat /hq/files/T1/files/sketch.png")))
        yield hq("submit", task="T1", summary="Done.")

    crew.model.role = role
    crew.specify()
    await_file(crew.settings.home, "begun")
    fold_in(crew, "T1", "like this sketch", b"a blue button")
    crew.specify("T1", outcome="As sketched.")
    assert "a blue button" in until(lambda: heard)[0]


def test_work_that_is_blocked_midway_goes_on_with_its_files_and_the_blockers(crew):
    seen = []

    def role(talk):
        task = talk.items[0][0]
        if task == "T2":
            yield bash(f"echo rates > rates.conf; {FIX}")
        elif len(crew.runs("coder")) == 1:
            yield bash(f"echo draft > draft.txt; {HELD}")
            yield bash("touch too-late")
        else:
            seen.append((yield bash("ls")))
        yield hq("submit", task=task, summary="Done.")

    crew.model.role = role
    crew.specify()
    job_folder = await_file(crew.settings.home, "begun").parents[2]
    crew.specify()
    with crew.on("T1") as (tx, task):
        reorder(tx, task, PRODUCER, block_on=["T2"])
    until(lambda: crew.runs("coder")[0].stop)
    (job_folder / "files/go").touch()
    crew.await_state("open")
    assert crew.await_button().text.count("T2")
    crew.tap("Merge")
    files = until(lambda: seen)[0].split()
    assert {"draft.txt", "rates.conf"} <= set(files) and "too-late" not in files


def test_the_checks_of_a_cancelled_task_give_up_their_worker(crew):
    crew.set_recipe(checks=["touch checking; sleep 900", "sleep 900"])
    crew.specify()
    await_file(crew.settings.home, "checking")
    with crew.on("T1") as (tx, task):
        cancel(tx, task, OWNER)
    crew.await_rest()
    assert crew.history("T1")[-1] == "cancelled"


def test_a_check_that_failed_for_an_outside_reason_passes_on_its_second_try(crew):
    check = 'test "$BANK" = up'

    def producer(talk):
        if "on a second try" in talk.opening:
            yield hq("accept", task="T1", reason="It does the job.")
        else:
            crew.set_recipe(checks=[check], env={"BANK": "up"})
            yield hq("recheck", task="T1")

    crew.set_recipe(checks=[check], env={"BANK": "down"})
    crew.model.producer = producer
    crew.specify()
    assert f"passed only on a second try: {check}" in crew.await_button().text
    assert len(crew.runs("coder")) == 1 and "failed" not in crew.history("T1")
