"""The real `hq up`, from the chat and from the terminal."""

from pathlib import Path

import psutil
import redis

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
    world.wait(lambda: list(world.home.glob("scratch/*/clone-*/files/draft.txt")))
    (socket,) = world.home.glob("valkey/run/*.sock")
    redis.Redis(unix_socket_path=str(socket)).flushall()
    (busy,) = [worker for worker in world.part("worker").children() if worker.children()]
    sandbox = busy.children(recursive=True)
    busy.kill()

    line = world.await_button()
    assert "unsaved" in found[0]
    assert not [p for p in sandbox if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
    data = dict(line.buttons)
    for _ in range(2):
        line.buttons = data
        world.chat.tap(line, "Merge")
    world.await_state("done")
    assert world.git("rev-list", "--count", "--first-parent", f"{before}..main") == "1"
    assert world.listed("tasks")[0]["words"] == [WORDS]
    runs = [(run["name"], run["state"]) for run in world.listed("runs") if run["task"]]
    assert runs == [("coder-1", "failed"), ("coder-2", "submitted")]
    world.process.terminate()
    assert world.process.wait(15) == 0
    world.wait(lambda: not world.processes())


def test_the_owner_takes_work_over_and_merges_it_from_the_terminal(world):
    def slow(talk):
        yield bash("echo mine > draft.txt; sleep 600")

    world.model.role = slow
    world.open_shop()
    assert world.hq("say", "--cards", "fail") == "Filed as T1.\n"
    world.wait(lambda: list(world.home.glob("scratch/*/clone-*/files/draft.txt")))
    world.chat.say("/stop T1")
    world.await_state("open")
    world.hq("take", "T1")
    taken = Path(world.folder, "T1")
    assert (taken / "draft.txt").read_text() == "mine\n"
    (taken / "pay.conf").write_text("card = accepted\n")
    world.hq("release", "T1", "--finished")
    world.await_state("accepted")
    world.process.terminate()
    world.process.wait(15)

    assert world.hq("merge", "T1") == "T1 is merged.\n"
    assert world.git("ls-files").split() == ["draft.txt", "pay.conf"]
    assert "no task 'T9'" in world.refusal("merge", "T9")
    assert "only accepted work" in world.refusal("merge", "T1")
    assert "not a git repository" in world.refusal("surface", "add", "home", str(world.home))
    assert [each["name"] for each in world.listed("surface", "list")] == ["shop"]
