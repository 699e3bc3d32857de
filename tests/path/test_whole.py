"""The real `hq up`, from the chat and from the terminal."""

from copy import copy
from pathlib import Path

import redis

from tests.host.processes import alive, await_command
from tests.standins.model import FIX, bash, hq

WORDS = "у людей  не проходит оплата 😬\n<b>срочно</b> & *сегодня*"


def test_words_become_a_line_and_a_tap_merges_once_though_redis_and_a_worker_are_lost(world):
    found = []

    def coder(talk):
        if len(world.model.incarnations) == 1:
            yield bash("echo unsaved > draft.txt; sleep 600")
        found.append((yield bash(f"cat draft.txt; rm draft.txt; {FIX}")))
        yield hq("submit", task="T1", summary="Done.")

    world.model.role = coder
    world.open_shop()
    before = world.git("rev-parse", "main")
    world.chat.say(WORDS)
    sleeper = await_command(world.process, "sleep 600")
    (socket,) = world.home.glob("valkey/run/*.sock")
    redis.Redis(unix_socket_path=str(socket)).flushall()
    (busy,) = set(world.part("worker").children()) & set(sleeper.parents())
    sandbox = busy.children(recursive=True)
    busy.kill()

    line = world.await_button()
    assert "unsaved" in found[0]
    assert not alive(sandbox)
    world.chat.tap(tapped := copy(line), "Merge")
    world.chat.tap(tapped, "Merge")
    world.await_state("done")
    assert world.git("rev-list", "--count", "--first-parent", f"{before}..main") == "1"
    assert world.listed("tasks")[0]["words"] == [WORDS]
    runs = [(run["name"], run["state"]) for run in world.listed("runs") if run["task"]]
    assert runs == [("coder-1", "failed"), ("coder-2", "submitted")]
    world.stop()
    world.wait(lambda: not world.processes())


def test_the_owner_takes_work_over_and_merges_it_from_the_terminal(world):
    def slow(talk):
        yield bash("echo mine > draft.txt; sleep 600")

    world.model.role = slow
    world.open_shop()
    assert world.hq("say", "--cards", "fail") == "Filed as T1.\n"
    await_command(world.process, "sleep 600")
    world.chat.say("/stop T1")
    world.await_state("open")
    world.hq("take", "T1")
    taken = Path(world.folder, "T1")
    assert (taken / "draft.txt").read_text() == "mine\n"
    (taken / "pay.conf").write_text("card = accepted\n")
    world.hq("release", "T1", "--finished")
    world.await_state("accepted")
    world.stop()

    assert world.hq("merge", "T1") == "T1 is merged.\n"
    assert world.git("ls-files").split() == ["draft.txt", "pay.conf"]
    assert "no task 'T9'" in world.refusal("merge", "T9")
    assert "only accepted work" in world.refusal("merge", "T1")
    assert "not a git repository" in world.refusal("surface", "add", "home", str(world.home))
    assert [each["name"] for each in world.listed("surface", "list")] == ["shop"]
