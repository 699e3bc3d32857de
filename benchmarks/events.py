"""A webhook's answer, and what a storm of events costs, on the real `hq up`."""

import http.client
import json
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, redirect_stdout
from pathlib import Path
from statistics import median, quantiles

from sqlalchemy import func, select

from hq_core.model.sources import OutsideEvent
from tests.standins.model import hq
from tests.world import World

SINGLE, STORM, SENDERS = 100, 10_000, 2


def answering(talk):
    for task, _ in talk.items:
        yield hq("answer", task=task, text="Seen.")


class Sender:
    def __init__(self, world, name, *options):
        said = world.hq("source", "add", name, "webhook", *options)
        self.port, self.path = world.port, f"/hooks/{name}"
        self.secret = said.partition("only now, is ")[2].split()[0]

    def post(self, keys, status=202):
        """The milliseconds that each answer took."""
        taken = []
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as link:
            for key in keys:
                body = json.dumps({"key": key, "text": f"KeyError {key} in checkout\n" * 20})
                began = time.perf_counter()
                link.request("POST", self.path, body, {"Authorization": f"Bearer {self.secret}"})
                (reply := link.getresponse()).read()
                taken.append((time.perf_counter() - began) * 1000)
                assert reply.status == status, reply.status
        return taken


def measure():
    with (
        tempfile.TemporaryDirectory(prefix="hq-bench-") as folder,
        redirect_stdout(None),
        World(Path(folder)) as world,
    ):
        world.model.producer = answering
        world.up()
        world.hq("goal", "add", "quiet")
        world.hq("pause", "--goal", "quiet")
        calm = Sender(world, "calm", "--rate", "1000", "--goal", "quiet")
        (first,), single = calm.post(["first"]), calm.post(range(SINGLE))
        storm, sent = Sender(world, "storm", "--goal", "main"), len(world.chat.sent)
        with ThreadPoolExecutor(SENDERS) as pool:
            began = time.perf_counter()
            parts = pool.map(storm.post, [range(n, STORM, SENDERS) for n in range(SENDERS)])
            world.wait(lambda: world.chat.sent[sent:])
            world.hq("say", "--goal", "main", "how are things?")
            asked = time.perf_counter()
            world.wait(lambda: any(each.text == "Seen." for each in world.chat.sent))
            reply = time.perf_counter() - asked
            taken = [each for part in parts for each in part]
            seconds = time.perf_counter() - began
        with world.db.read() as tx:
            assert tx.scalar(select(func.count(OutsideEvent.id))) == STORM + SINGLE + 1
        on_events = [talk for talk in world.model.tacts if 'from="event"' in talk.opening]
        return {
            "the first webhook after a start, ms": first,
            "a webhook that files an item, median ms": median(single),
            "the same, 95th percentile ms": quantiles(single, n=20)[-1],
            f"a storm of {STORM:,} from {SENDERS} senders, s": seconds,
            "an answer in the storm, median ms": median(taken),
            "tacts on the storm while it lasts": len(on_events),
            "messages about the storm": sum("storm" in each.text for each in world.chat.sent),
            "the owner's words to a reply in the storm, s": reply,
        }
