"""Stops on each side of every commit and outward effect, and waits for the test's word.

A point is named by what it does, so that a later request passes it under the same name. The test
may kill or freeze the process while it waits.
"""

import json
import os
import re
import smtplib
import socket
import sys
from collections import Counter
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path
from types import SimpleNamespace

from sqlalchemy import Engine, event

from hq_core.base.storage.database import Database

WRITE = re.compile(r"\b(INSERT INTO|(?<!FOR )(?<!DO )(?<!KEY )UPDATE|DELETE FROM) (\w+)")
# These go on by the clock, whatever the job.
PERIODIC = ("_beat", "_report", "renew_lease")
# A note of the time or a setting, which is no step of a request.
INCIDENTAL = ("preferences",)

here = SimpleNamespace(part="", who="", job=None, work="", passed=Counter())
last_effect = ContextVar("last effect", default="")


def stop_at(side, names, who=None):
    said = {"pid": os.getpid(), "part": here.part, "who": who or here.who}
    said |= {"job": here.job, "work": here.work, "names": [f"{side} {name}" for name in names]}
    with suppress(OSError), socket.socket(socket.AF_UNIX) as line:
        line.connect(os.environ["CRASH_POINTS"])
        line.sendall(json.dumps(said).encode() + b"\n")
        line.recv(1)


def numbered(name):
    """A job's second model request is another point than its first."""
    here.passed[name] += 1
    return f"{name} #{here.passed[name]}" if here.job else name


@contextmanager
def effect(name):
    stop_at("before", [name := numbered(name)])
    yield
    stop_at("after", [name])


def caller():
    frame = sys._getframe(2)
    while True:
        file, function = Path(frame.f_code.co_filename).stem, frame.f_code.co_name
        if file != "contextlib" and function not in ("read", "write", "write_unlocked", "finish"):
            return file, function
        frame = frame.f_back


def watch_commits():
    transaction = Database._transaction

    @event.listens_for(Engine, "after_cursor_execute")
    def note_write(connection, cursor, statement, values, *_):
        if (found := WRITE.search(statement)) and cursor.rowcount and found[2] not in INCIDENTAL:
            values = values if isinstance(values, dict) else {}
            marks = [str(values[key]).lower() for key in ("kind", "state") if key in values]
            what = " ".join([found[1].split()[0].lower(), found[2], *marks])
            connection.info.setdefault("writes", set()).add(what)

    @contextmanager
    def watched(self):
        (file, function), names, who = caller(), [], None
        with transaction(self) as tx:
            writes = tx.connection().info["writes"] = set()
            yield tx
            tx.flush()
            if writes and function in PERIODIC:
                names, who = [f"commit in {file}.{function}"], here.part
            elif writes and here.job and not here.passed:
                names = [numbered("commit in claim")]
            elif writes and here.job:
                tasks = [f" ({each})" for each in sorted(writes) if "update tasks " in each]
                names = [numbered(f"commit in {file}.{function}{''.join(tasks)}")]
            elif writes:
                # What shares a transaction here depends on timing, so each write is a point.
                names = [f"commit of {each}{last_effect.get()}" for each in sorted(writes)]
            if names:
                stop_at("before", names, who)
        if names:
            stop_at("after", names, who)

    Database._transaction = watched


def watch(owner, attribute, name_of):
    act = getattr(owner, attribute)

    def watched(*arguments, **options):
        if not (name := name_of(*arguments)):
            return act(*arguments, **options)
        with effect(name):
            return act(*arguments, **options)

    setattr(owner, attribute, watched)


def watch_telegram():
    from bot.telegram.api import Api

    call = Api.call

    async def watched(self, method, *rest):
        name = method.__api_method__
        if name == "getUpdates" and method.offset:
            name = "confirming updates"
        elif name.startswith(("get", "setMy")):
            return await call(self, method, *rest)
        elif rows := getattr(getattr(method, "reply_markup", None), "inline_keyboard", None):
            name += f" with {rows[0][0].text}"
        if name.startswith(("send", "edit")):
            last_effect.set(f", for {name}")
        with effect(name):
            return await call(self, method, *rest)

    Api.call = watched


def watch_jobs():
    from hq_core.records.jobs import leases
    from hq_core.rules.mcp import call_results
    from workers.forges.api import Api
    from workers.git import pushes
    from workers.models.attempt import Attempt

    claim, make = leases.claim, Attempt.make
    outer = {}  # A run that makes a tapped call takes that job inside its own.

    def watched_claim(*arguments):
        if job := claim(*arguments):
            outer.clear()
            if (here.who, job.kind) == ("incarnation", "call"):
                outer.update(vars(here))
            here.who, here.job, here.passed = job.kind, job.id, Counter()
            here.work = f"{job.kind} {job.label.split()[-1]}"
        return job

    async def watched_make(*arguments):
        vars(here).update(outer)
        with effect("model request") if here.job else nullcontext():
            return await make(*arguments)

    leases.claim, Attempt.make = watched_claim, watched_make
    watch(smtplib.SMTP, "sendmail", lambda *_: "mail")
    watch(call_results, "store_answer", lambda *_: "MCP call")
    watch(pushes, "land", lambda *_: "landing")
    watch(pushes, "push", lambda *_: "push")
    watch(
        Api, "send", lambda _, method, path: f"{method} {path.split('/')[-1].strip('0123456789')}"
    )


def install(part):
    here.part = here.who = part
    watch_commits()
    if part == "bot":
        watch_telegram()
    elif part == "worker":
        watch_jobs()
    elif part == "dispatcher":
        import rq

        watch(rq.Queue, "enqueue", lambda queue, *_: f"queueing on {queue.name}")
