"""A tool that does more than read runs once, after the owner's tap."""

import pytest
from sqlalchemy import select

from hq_core.model.delivery import Operation
from hq_core.model.jobs import Job
from hq_core.records.actions.lookups import holds_private_data
from hq_core.records.delivery.operations import begin_effect, withdraw_operations
from hq_core.records.jobs.endings import DIED, Cause, Ending
from hq_core.records.jobs.leases import WAITING
from hq_core.records.mcp.tools import permitted_tool
from hq_core.records.tasks.records import comments_of
from hq_core.rules.mcp.calls import request_call
from hq_core.rules.mcp.waiting_run import reserve
from hq_core.rules.team.incarnations import end_incarnation
from hq_core.wiring.jobs import abandon
from tests.mcp_servers.crm import FIND, tool
from tests.roles.shelf import role_of
from workers.jobs.runners import RUNNERS
from workers.processes.job_runner import JobRunner


class Coder:
    def __init__(self, scene):
        self.scene, self.run = scene, scene.start(scene.specify())

    def asks(self, title="Call Ann", **options):
        role = role_of(self.scene)
        with self.scene.on("T1") as (tx, task):
            found = permitted_tool(tx, role, "crm.create")
            return request_call(tx, task, self.run.actor, found, {"title": title}, **options).name

    def work(self):
        self.scene.dispatch()
        with self.scene.db.read() as tx:
            jobs = tx.scalars(select(Job.id).where(WAITING, Job.kind == "call")).all()
        for job in jobs:
            JobRunner(self.scene.db, self.scene.settings, RUNNERS).perform(job)

    def stages(self):
        with self.scene.db.read() as tx:
            return tx.scalars(select(Operation.stage).order_by(Operation.id)).all()

    def last_comment(self):
        with self.scene.on("T1") as (tx, task):
            return comments_of(tx, task)[-1].text


@pytest.fixture
def coder(scene, crm, tmp_path):
    scene.settings = scene.settings.model_copy(update={"home": tmp_path / "home"})
    crm.add()
    return Coder(scene)


def test_it_runs_once_and_a_repeat_needs_asking_again(scene, crm, coder):
    assert coder.asks(why="You asked for it.") == coder.asks() == "OP-1"
    line = scene.messages()[-1]
    assert line.text == (
        "T1: run crm.create? (OP-1)\nTitle: “Call Ann”\ncoder says: You asked for it."
    )
    coder.work()
    assert crm.calls() == []
    for _ in range(2):
        scene.press(line.buttons[0][1])
        coder.work()
    assert coder.asks() == "OP-1"
    assert (crm.calls(), coder.stages()) == ([{"title": "Call Ann"}], ["done"])
    with scene.on("T1") as (tx, task):
        assert holds_private_data(tx, task)
    assert coder.asks(again=True) == "OP-2"
    assert "was run before, as OP-1" in scene.messages()[-1].text


def test_a_slow_tap_holds_the_task_and_the_successor_hears_the_result(scene, coder):
    coder.asks()
    with scene.db.write() as tx:
        end_incarnation(tx, coder.run.id, Ending(Cause.INTERRUPTED, "it waits"))
    scene.dispatch()
    scene.tap("Run it")
    scene.dispatch()
    assert scene.live_runs() == []
    coder.work()
    scene.dispatch()
    assert [run.name for run in scene.live_runs()] == ["coder-2"]
    assert "OP-1 ran once" in coder.last_comment() and "Made as no. 41." in coder.last_comment()


def test_a_call_that_a_dead_run_had_reserved_is_made_by_another_worker(scene, crm, coder):
    coder.asks()
    with scene.db.write() as tx:
        reserve(tx, tx.get_one(Operation, 1))
    scene.tap("Run it")
    coder.work()
    assert crm.calls() == []
    scene.wait(seconds=11)
    coder.work()
    assert coder.stages() == ["done"]


def test_a_run_that_is_known_to_be_dead_reserves_no_call(scene, crm, coder):
    coder.asks(), scene.tap("Run it")
    with scene.db.write() as tx:
        reserve(tx, tx.get_one(Operation, 1))
        abandon(tx, tx.get_one(Job, coder.run.job_id), DIED)
    scene.dispatch()
    assert coder.stages() == ["preparing"]


def test_a_no_is_final_and_long_arguments_come_whole_as_a_file(scene, crm, coder):
    coder.asks("long " * 400)
    file, line = scene.messages()[-2:]
    assert file.file_name == "OP-1.txt" and "are in OP-1.txt" in line.text
    scene.tap("Do not run it")
    assert coder.asks("long " * 400) == "OP-1"
    assert "The owner said no" in coder.last_comment() and crm.calls() == []


@pytest.mark.parametrize("change", ["words", "tool", "role", "server", "plan", "submitted"])
def test_a_change_before_it_begins_withdraws_it_even_after_the_tap(scene, cli, crm, coder, change):
    def change_of_plan():
        with scene.on("T1") as (tx, task):
            withdraw_operations(tx, task)

    coder.asks()
    scene.tap("Run it")
    {
        "words": lambda: scene.say("no, wait", about="T1"),
        "tool": lambda: crm.plan([FIND, tool("create", description="Now it bills.")]),
        "role": lambda: cli("role", "set", "coder", "--mcp", ""),
        "server": lambda: (cli("mcp", "remove", "crm"), crm.add()),
        "plan": change_of_plan,
        "submitted": lambda: scene.submit(coder.run),
    }[change]()
    coder.work()
    assert (crm.calls(), coder.stages()) == ([], ["withdrawn"])
    assert "OP-1 did not run" in coder.last_comment()


@pytest.mark.parametrize(
    ("plan", "stage", "told", "is_final"),
    [
        ({"tools_call": "die"}, "unknown", "it had begun, and then it ended with exit 3", True),
        ({"result": {"content": [], "isError": True}}, "failed", "may have taken effect", True),
        ({"initialize": "die"}, "failed", "was not run", False),
    ],
)
def test_a_failure_is_told_and_never_retried_by_itself(
    scene, crm, coder, plan, stage, told, is_final
):
    crm.plan(**plan)
    coder.asks()
    scene.tap("Run it")
    coder.work(), coder.work()
    assert (coder.stages(), len(crm.calls())) == ([stage], int(is_final))
    assert told in scene.messages()[-1].text
    assert coder.asks() == ("OP-1" if is_final else "OP-2")


def test_a_worker_that_dies_in_the_call_leaves_it_unknown(scene, crm, coder):
    coder.asks()
    scene.tap("Run it")
    scene.dispatch()
    job = scene.claim("call")
    with scene.db.write() as tx:
        begin_effect(tx, job.id, begun=True)
    scene.wait(seconds=15, workers_live=False)
    coder.work()
    assert (coder.stages(), crm.calls()) == (["unknown"], [])
