"""HQ leans on the insides of a few libraries. Each test fails when those move."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import rq
from rq_dashboard import web

from hq_admin.web.queue_templates import CHANGES
from workers.processes.worker import Worker

LAZY_TYPES = """
from pydantic import BaseModel
own = vars(BaseModel)["model_rebuild"]
import bot
from aiogram.types import Message
assert vars(BaseModel)["model_rebuild"] is own, "pydantic is left patched"
assert not Message.__pydantic_complete__, "the types are built on import"
sent = {"message_id": 1, "date": 1, "chat": {"id": 7, "type": "private"}}
assert Message.model_validate(sent | {"reply_to_message": sent}).reply_to_message.chat.id == 7
"""


def test_aiograms_types_are_built_on_first_use():
    subprocess.run([sys.executable, "-c", LAZY_TYPES], check=True)


def test_rq_still_calls_what_the_worker_overrides():
    source = "".join(inspect.getsource(base) for base in rq.SimpleWorker.__mro__[:-1])
    for name, own in vars(Worker).items():
        if name.startswith("__") or name == "awaits_first_job":
            continue
        assert f"self.{name}" in source
        if callable(own):
            theirs = getattr(rq.SimpleWorker, name)
            assert list(inspect.signature(own).parameters) == list(
                inspect.signature(theirs).parameters
            )


def test_each_change_to_the_dashboards_templates_still_finds_its_place():
    folder = Path(web.__file__).parent / "templates" / "rq_dashboard"
    for name, changes in CHANGES.items():
        for pattern, _ in changes:
            assert re.search(pattern, (folder / name).read_text(), re.DOTALL), (name, pattern)
