"""The everyday uses through the chat, the agents' tools, the CLI and the web, as the graph grows.

Only the CLI runs in processes of its own, and so has a figure for memory. T1 is the task that
most others wait for.
"""

import subprocess
import sys
from contextlib import closing
from functools import partial

from benchmarks.rig import SHAPES, fill, fresh_database, median_ms
from bot.commands import all_commands
from hq_core.views.board.search_index import index_batch
from tests.board.conftest import ADMIN, app_of
from tests.goals.conftest import Office, Tact
from tests.host.admin import HQ
from tests.scene import Scene

GRAPHS = [(100, "history"), (10_000, "history"), *((100_000, shape) for shape in SHAPES)]
COMMANDS = ("show T1", "board", "costs", "say hello", "tasks --json")
PAGES = ("/", "/tasks/T1", "/graph", "/costs")
# A child's peak starts from its parent's, so the command needs a small parent.
PEAK_KB = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def chat(scene):
    commands = all_commands()

    def board():
        with scene.db.write() as tx:
            commands["board"].run(tx, "")

    slow = {"task": "T1", "find": "number 77", "costs": ""}
    return {"a request": scene.say, "/board": board} | {
        f"/{name}": partial(commands[name].run, scene.db, words) for name, words in slow.items()
    }


def tools(office, run, batch):
    tact, made = Tact(office, run, batch), []
    return {
        "a first message": partial(Tact, office, run, batch),
        "create_task": lambda: made.append(tact.create(blocked_by=["T1"])),
        "plan": lambda: tact("plan", task=made[0], priority=1),
        "cancel": lambda: tact("cancel", task=made.pop(), reason="Not needed."),
        "show_task": partial(tact, "show_task", task="T1"),
        "look at the board": partial(tact, "look", what="board"),
        "search": partial(tact, "look", what="search", words="number 77"),
    }


def web(scene):
    def get(path):
        assert client.get(path, auth=ADMIN).status_code == 200, path

    client = app_of(scene).test_client()
    return {path: partial(get, path) for path in PAGES}


def cli(scene, command):
    env = {"HQ_HOME": str(scene.settings.home), "HQ_DATABASE_URL": scene.db.url}
    run, line = partial(subprocess.check_output, env=env), [HQ, *command.split()]
    return {
        f"hq {command}, ms": median_ms(lambda: run(line), 3),
        f"hq {command}, MB at most": int(run([sys.executable, "-c", PEAK_KB, *line])) / 1024,
    }


def on_graph(scene, folder):
    scene.slots = 0
    with scene.db.write_unlocked() as tx:
        while index_batch(tx):
            pass
    scene.say()
    run, batch = scene.tact()
    uses = {
        "tool": tools(Office(scene, folder), run, batch),
        "chat": chat(scene),
        "page": web(scene),
    }
    figures = {
        f"{interface} {name}, ms": median_ms(use, 7)
        for interface, named in uses.items()
        for name, use in named.items()
    }
    for command in COMMANDS:
        figures |= cli(scene, command)
    return figures


def measure():
    figures = {}
    for size, shape in GRAPHS:
        with fresh_database() as (url, folder), closing(Scene(url, folder)) as scene:
            fill(scene.db, size, shape)
            figures |= {f"{size:,} {shape}: {k}": v for k, v in on_graph(scene, folder).items()}
    return figures
