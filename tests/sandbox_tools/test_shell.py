import asyncio
import os
from dataclasses import replace

import psutil
import pytest

from hq_core.base.errors import Unavailable
from hq_core.base.limits import MIB
from tests.host.processes import until
from workers.sandbox.box import WORKSPACE, Box, Daemon, Limits, Mount
from workers.sandbox_tools import equipment
from workers.sandbox_tools.probe import require_tools

STUBBORN = """
setsid sleep 901 &
nohup sleep 902 >/dev/null 2>&1 &
(setsid env -i sleep 903 &)
(trap '' TERM; exec sleep 904) &
sleep 905; touch never
"""


def cancel_when(agent, condition, tool, **arguments):
    async def cancel():
        call = asyncio.create_task(agent.call(tool, **arguments))
        await agent.until(condition)
        call.cancel()
        with pytest.raises(asyncio.CancelledError):
            await call

    agent.wait(cancel())


def test_no_sandbox_starts_before_it_is_needed(agent):
    assert agent.shell.work_done() == 0
    agent.wait(agent.shell.close())
    assert not (agent.folder / "scratch").exists()


def test_cancelling_a_call_ends_all_that_it_started_and_nothing_else(agent):
    agent.leaves_a_server()
    cancel_when(agent, lambda: len(agent.running("sleep")) == 6, "Bash", command=STUBBORN)
    assert agent.running("sleep") == ["900"]
    assert agent.bash("ls; echo next") == "next"


def test_a_cancelled_command_may_tidy_up(agent):
    command = "trap 'rm lock' EXIT; touch lock; sleep 901"
    cancel_when(agent, lambda: agent.running("sleep"), "Bash", command=command)
    assert not (agent.workspace / "lock").exists()


def test_a_search_that_never_ends_can_be_cancelled(agent):
    agent.has({"a" * 200: ""})
    agent.leaves_a_server()
    resting = agent.shell.work_done()

    def searching():
        return len(agent.running("hq-tools")) == 3 and agent.shell.work_done() > resting

    cancel_when(agent, searching, "Glob", pattern="*a" * 30 + "b")
    assert agent.running("sleep") == ["900"]
    assert agent.bash("echo next") == "next"


@pytest.mark.parametrize("turns", [1, 3, 10, 40])
def test_a_call_can_be_cancelled_at_any_moment_of_the_start(agent, turns):
    left = iter(range(turns))
    cancel_when(agent, lambda: next(left, None) is None, "Bash", command="sleep 901")
    assert agent.bash("echo next") == "next"
    assert agent.running("sleep") == []


def test_closing_leaves_no_process_and_no_handle(agent):
    handles = len(os.listdir("/proc/self/fd"))  # noqa: PTH208
    agent.bash("setsid nohup sleep 901 >/dev/null 2>&1 &")
    started = agent.processes()
    agent.wait(agent.shell.close())

    def is_alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE and bool(process.cmdline())
        except psutil.NoSuchProcess:
            return False

    assert len(started) >= 4
    until(lambda: not any(map(is_alive, started)), 30)
    assert len(os.listdir("/proc/self/fd")) <= handles  # noqa: PTH208


def test_a_killed_sandbox_is_replaced(agent):
    agent.has({"src/file": ""})
    agent.bash("cd src")
    assert "The sandbox was killed" in agent.is_refused("Bash", command="kill -9 -1; sleep 901")
    assert agent.bash("ls") == "file"


def test_a_sandbox_that_died_between_calls_is_reported_once(agent):
    agent.bash("(until [ -e go ]; do sleep 0.01; done; kill -9 -1) &>/dev/null &")
    agent.has({"go": ""})
    agent.wait(agent.until(lambda: not agent.shell._open.alive))
    assert agent.bash("echo hi").startswith("[Before this call: The sandbox was killed.")
    assert agent.bash("echo hi") == "hi"


def test_the_reply_says_why_the_guard_ended_the_sandbox(agent):
    agent.use(replace(agent.box, limits=Limits(memory_bytes=60 * MIB)))
    hog = "(head -c 120M /dev/zero; sleep 901) | tail -c 120M"
    assert "it used more than 60 MiB of memory" in agent.is_refused("Bash", command=hog)
    assert agent.bash("echo next") == "next"


def test_a_sandbox_that_cannot_start_is_hqs_failure(agent):
    agent.use(Box((Mount(agent.folder / "absent", WORKSPACE),)))
    with pytest.raises(Unavailable, match=r"could not start.*absent"):
        agent("Bash", command="true")


def test_the_doctor_names_an_interpreter_that_does_not_work_inside(monkeypatch):
    require_tools()
    monkeypatch.setattr(equipment, "START", "import a_missing_library")
    with pytest.raises(Unavailable, match=r"a_missing_library.*install HQ with the system's"):
        require_tools()


def test_work_done_follows_commands_but_not_services(agent):
    ticker = ("/bin/sh", "-c", "echo up; while :; do echo >/dev/null; /bin/sleep 0.01; done")
    agent.use(replace(agent.box, daemons=(Daemon("A ticker", "up", ticker),)))

    async def changes():
        before = agent.shell.work_done()
        await asyncio.sleep(0.1)
        return agent.shell.work_done() != before

    agent.leaves_a_server()
    while agent.wait(changes()):
        pass
    agent.bash("while :; do :; done &")
    resting = agent.shell.work_done()
    agent.wait(agent.until(lambda: agent.shell.work_done() > resting + 2))


def test_a_producer_reads_its_handouts_side_by_side_and_nothing_of_the_host(agent):
    agent.has({f"{number}.txt": f"text {number}" for number in range(8)})
    agent.use(Box((Mount(agent.workspace, "/hq/files"),), plain=True))

    async def read_all():
        calls = (agent.call("Read", file_path=f"/hq/files/{number}.txt") for number in range(8))
        return [reply.text for reply in await asyncio.gather(*calls)]

    assert agent.wait(read_all()) == [f"1\ttext {number}" for number in range(8)]
    assert len(agent.running("bwrap")) == 2  # One sandbox has one outside and one inside.
    assert agent.gets("Grep", pattern="7", path="/hq/files") == "/hq/files/7.txt:1:text 7"
    assert "Read-only" in agent.is_refused("Write", file_path="/hq/files/0.txt", content="")
    assert "does not exist" in agent.is_refused("Read", file_path=str(agent.workspace / "0.txt"))


def test_a_link_does_not_lead_to_the_host(agent):
    secret = agent.folder / "secret"
    secret.write_text("of the host")
    (agent.workspace / "link").symlink_to(secret)
    assert "which does not exist" in agent.is_refused("Read", file_path="link")
    agent("Write", file_path="link", content="changed")
    assert secret.read_text() == "of the host"
