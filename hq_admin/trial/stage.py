"""A second HQ, with a database and a repository of its own and no bot.

Whatever it says or merges so stays in its folder, and its agents can learn nothing of the first.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import SecretStr

from hq_admin.connect import database
from hq_admin.queue import queue
from hq_admin.trial.history import cut_history
from hq_admin.trial.team import Team, copy_of
from hq_core.base.settings import Settings
from hq_core.base.settings_file import stored_settings
from hq_core.base.storage.database import Database
from hq_core.model.delivery import Surface
from hq_core.records.delivery.surfaces import find_surface
from workers.base.system_calls import end_with_parent
from workers.git.mirror import Mirror
from workers.sandbox.scratch import remove
from workers.workspace.mirrors import mirror_of, surface_folder

# The only settings that pass, so that it cannot reach the owner's database, chat or forge.
PASSED_SETTINGS = (
    "HQ_MODEL_", "HQ_PROVIDER_", "HQ_PRODUCER_MODEL", "HQ_ROLE_MODEL", "HQ_FALLBACK_MODEL",
    "HQ_SANDBOX_MEMORY", "HQ_SEARCH",
)  # fmt: skip


@dataclass(frozen=True)
class Owners:
    """The owner's own HQ, and the surface in it that is on trial."""

    settings: Settings
    db: Database
    surface: Surface

    @property
    def mirror(self) -> Mirror:
        return mirror_of(self.settings, self.surface)

    @property
    def folder(self) -> Path:
        return self.settings.home / "trials" / str(self.surface.id)


@dataclass(frozen=True)
class Stage:
    owners: Owners
    settings: Settings
    db: Database
    is_new: bool

    @property
    def repository(self) -> Path:
        return self.settings.home / "repository"

    @property
    def surface(self) -> Surface:
        with self.db.read() as tx:
            return find_surface(tx, self.owners.surface.name)

    @contextmanager
    def workers(self) -> Iterator[tuple[Settings, subprocess.Popen[bytes]]]:
        """Runs `hq worker`. Its agents store their work when this ends, however it ends."""
        env = passed_on(self.owners.settings)
        env |= {"HQ_HOME": str(self.settings.home), "HQ_WORKERS": str(self.settings.workers)}
        with ExitStack() as stack:
            settings = stack.enter_context(queue(self.settings))
            log = stack.enter_context((self.settings.home / "log").open("w"))
            pool = subprocess.Popen(
                [sys.executable, "-P", "-m", "hq_admin", "worker"],
                env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                start_new_session=True, preexec_fn=end_with_parent,
            )  # fmt: skip
            stack.callback(pool.wait)
            stack.callback(pool.terminate)
            yield settings, pool


def passed_on(settings: Settings) -> dict[str, str]:
    """What a stage's workers get of the owner's environment and `hq.env`."""
    sources = (stored_settings(settings), os.environ)
    given = {name: text for source in sources for name, text in source.items() if text}
    env = {name: text for name, text in os.environ.items() if name[:3].upper() != "HQ_"}
    return env | {name: given[name] for name in given if name.upper().startswith(PASSED_SETTINGS)}


@contextmanager
def open_stage(
    owners: Owners, name: str, commit: str, needed: list[str], team: Team | None = None
) -> Iterator[Stage]:
    """A stage whose surface ends at `commit`. One that was left half-way is opened as it was."""
    home = owners.folder / name
    ready = home / "ready"
    if is_new := not ready.exists():
        remove(home)
    own = dict.fromkeys(("database_url", "redis_url", "vault_key"), SecretStr(""))
    with database(owners.settings.model_copy(update=own | {"home": home})) as (settings, db):
        stage = Stage(owners, settings, db, is_new)
        if is_new:
            cut_history(owners.mirror, commit, stage.repository, needed=needed)
            surface = copy_of(owners.surface, location=str(stage.repository), setup_failure="")
            with owners.db.read() as theirs, db.write() as tx:
                tx.add(surface)
                if team:
                    team.copy(theirs, tx)
            _share_setup_cache(owners, surface_folder(settings, surface))
            ready.touch()
        yield stage


def _share_setup_cache(owners: Owners, folder: Path) -> None:
    """An entry fits only a clone with the same files that its setup read, so it betrays nothing."""
    shared = owners.folder / "setup"
    shared.mkdir(exist_ok=True)
    folder.mkdir(parents=True)
    (folder / "setup").symlink_to(shared)


def empty_setup_cache(owners: Owners) -> None:
    """The folder itself stays, for the stages that wait for more money."""
    for entry in owners.folder.glob("setup/*"):
        remove(entry)
