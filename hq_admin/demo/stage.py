"""A throwaway HQ with real servers, workers and sandboxes, a sample shop and a scripted model."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from hq_admin.connect import database
from hq_admin.demo import cast
from hq_admin.demo.scripted_model import KEY, ScriptedModel
from hq_admin.queue import queue
from hq_core.base.errors import Unavailable
from hq_core.base.proxy import proxy_settings
from hq_core.base.storage.database import Database
from hq_core.records.delivery.recipe import Recipe
from hq_core.records.delivery.surfaces import add_surface
from workers.base.git_command import Git, require_git
from workers.sandbox.probe import require_sandbox

SAMPLE = Path(__file__).with_name("shop")


@dataclass
class Stage:
    db: Database
    shop: Git
    parts: list[subprocess.Popen[bytes]]
    log: Path

    def require_running(self) -> None:
        if any(part.poll() is not None for part in self.parts):
            raise Unavailable(f"A part of HQ ended:\n{self.log.read_text()[-2000:]}")


@contextmanager
def open_stage() -> Iterator[Stage]:
    require_git()
    require_sandbox()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hq-demo-")))
        model = stack.enter_context(closing(ScriptedModel(cast.producer, cast.coder)))
        # None of the user's own settings, so that it cannot reach their database or their key.
        for name in [name for name in os.environ if name.upper().startswith("HQ_")]:
            del os.environ[name]
        os.environ.update(
            HQ_HOME=str(folder / "home"), HQ_MODEL_API=model.url, HQ_MODEL_KEY=KEY, HQ_WORKERS="1"
        )
        direct = proxy_settings(os.environ).get("NO_PROXY", "localhost")
        if direct != "*":
            os.environ["no_proxy"] = f"{direct},127.0.0.1"  # where the scripted model is
        settings, db = stack.enter_context(database())
        stack.enter_context(queue(settings))
        shop = _sample_shop(folder / "shop")
        with db.write() as tx:
            add_surface(tx, "shop", str(shop.folder), "main", Recipe(checks=(cast.CHECK,)))
        log, parts = folder / "log", []
        output = stack.enter_context(log.open("w"))
        for name in ("dispatcher", "worker"):
            command = [sys.executable, "-P", "-m", "hq_admin", name]
            parts.append(stack.enter_context(subprocess.Popen(command, stderr=output)))
            stack.callback(parts[-1].terminate)
        yield Stage(db, shop, parts, log)


def _sample_shop(folder: Path) -> Git:
    folder.mkdir()
    for sample in SAMPLE.glob("*.txt"):
        (folder / sample.stem).write_bytes(sample.read_bytes())
    git = Git(folder)
    git("init", "-qb", "main")
    git("add", ".")
    git("-c", "user.name=HQ demo", "-c", "user.email=hq@hq.invalid", "commit", "-qm", "Open shop")
    return git
