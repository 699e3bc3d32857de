"""The measuring, which runs inside the namespace and prints its figures as JSON."""

import json
import socket
import statistics
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.hermes.home import Hermes
from benchmarks.hermes.standins import REQUEST, RESULT, SUMMARY
from benchmarks.path import IDLE_SECONDS, REQUESTS
from benchmarks.rig import median_ms
from tests.host.processes import until

STARTS = 5
NOTIFIER_SECONDS = 5
QUIET_SECONDS = 2
DELEGATING = {"toolsets": ["hermes-cli", "kanban"]}


def say(hermes, text, answer):
    """Returns when it was said and answered, and the model's requests until Hermes fell quiet."""
    asked, sent = hermes.model.asked, hermes.chat.sent
    asked.clear()
    earlier, began = len(sent), time.monotonic()
    hermes.chat.say(text)
    told = until(lambda: next((each for each in sent[earlier:] if answer in each.text), None))
    until(lambda: time.monotonic() > max(told.at, asked[-1].at) + QUIET_SECONDS)
    return began, told.at, list(asked)


def idle(gateway):
    def tree():
        return [gateway, *gateway.children(recursive=True)]

    def busy():
        return sum(sum(process.cpu_times()[:4]) for process in tree())

    time.sleep(3)
    before = busy()
    time.sleep(IDLE_SECONDS)
    memory = sum(process.memory_full_info().pss for process in tree()) / 2**20
    return 100 * (busy() - before) / IDLE_SECONDS, memory


def by_default(hermes):
    starts, waits, figures = [], [], {}
    for number in range(STARTS + 1):
        began = time.monotonic()
        with hermes.gateway() as gateway:
            starts.append(time.monotonic() - began)
            if number < STARTS:
                time.sleep(1)
                continue
            figures["idle, % of a core"], figures["idle, MB (PSS)"] = idle(gateway)
            for _ in range(REQUESTS):
                began, _, asked = say(hermes, "card payments fail", "Noted")
                waits.append(asked[0].at - began)
    # The first start fills its caches, and the first message loads its agent.
    return figures | {
        "warm start, s": statistics.median(starts[1:]),
        "message to first model request, s": statistics.median(waits[1:]),
    }


def delegating(hermes):
    seconds, sizes = [], []
    with hermes.gateway() as gateway:
        for number in range(REQUESTS + 1):
            began, told, asked = say(hermes, REQUEST, SUMMARY)
            assert any(RESULT in each.last_message for each in asked)
            seconds.append(told - began)
            sizes.append(sum(each.size for each in asked))
            # It told the owner on a tick of its notifier. Arrivals are spread evenly between two.
            arrival = told + NOTIFIER_SECONDS * (number + 0.5) / REQUESTS
            time.sleep((arrival - time.monotonic()) % NOTIFIER_SECONDS)
        busy, memory = idle(gateway)
    return {
        "message to word of the finished task, dispatch each second, s": statistics.median(
            seconds[1:]
        ),
        # Its chat keeps earlier tasks in context, so the least is the cost of one alone.
        "all requests for one task, KB": min(sizes) / 1000,
        "idle after work, dispatch each second, % of a core": busy,
        "idle after work, MB (PSS)": memory,
    }


def on_board(hermes, size):
    six = hermes.run("python", "-P", Path(__file__).with_name("board.py"), str(size))
    show = partial(hermes.run, "hermes", "kanban", "show", "t_00000001")
    assert "Task number 1" in show()
    return {
        f"six task operations, {size:,} tasks, history, ms": float(six),
        f"hermes kanban show, {size:,} tasks, ms": median_ms(show, 7),
    }


def tries_to_leave():
    """Packets that found no route, and queries to a resolver. Either would cost Hermes time."""
    rows = [line.split() for line in Path("/proc/net/snmp").read_text().splitlines()]
    names, counts = ([(row[0], cell) for row in rows[n::2] for cell in row] for n in (0, 1))
    wanted = (("Ip:", "OutNoRoutes"), ("Udp:", "OutDatagrams"))
    return sum(int(counts[names.index(name)][1]) for name in wanted)


def main(environment, folder):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "this is not the namespace"

    def home(name, **settings):
        return closing(Hermes(environment, Path(folder, name), **settings))

    with home("default") as hermes:
        figures = by_default(hermes)
        figures["hermes --help, ms"] = median_ms(partial(hermes.run, "hermes", "--help"), 7)
    with home("delegating", **DELEGATING, kanban={"dispatch_interval_seconds": 1}) as hermes:
        figures |= delegating(hermes)
    for size in (100, 10_000, 100_000):
        with home(str(size), **DELEGATING) as hermes:
            figures |= on_board(hermes, size)
    print(json.dumps(figures | {"tries to reach another host": tries_to_leave()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
