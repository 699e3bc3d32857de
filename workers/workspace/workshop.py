"""A private clone of a surface at some commit, set up to build in."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from hq_core.base.errors import Unavailable
from hq_core.base.plain_text import ending, one_line, uncoloured
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.base.storage.preferences import ONLY_TRUSTED_COMMIT
from hq_core.model.delivery import Surface
from hq_core.records.delivery.recipe import Outcome
from hq_core.records.delivery.surfaces import learn_hosts, note_setup, recipe_of
from hq_core.records.delivery.work import Work
from workers.git.clone import Clone
from workers.git.mirror import Mirror
from workers.network.reach import Reach
from workers.sandbox.site import Site
from workers.workspace.mirrors import mirror_if_any, surface_folder

CAUSE_CHARACTERS = 200


@dataclass
class Workshop:
    db: Database
    surface: Surface | None
    mirror: Mirror | None
    clone: Clone
    site: Site
    is_owners: bool  # it holds the owner's own commit and nothing else

    @classmethod
    def open(
        cls,
        db: Database,
        settings: Settings,
        scratch: Path,
        surface: Surface | None,
        work: Work,
        branch: str = "",
        author: str = "HQ",
    ) -> "Workshop":
        folder = Path(tempfile.mkdtemp(prefix="clone-", dir=scratch))
        mirror = mirror_if_any(settings, surface)
        # Anyone may have written another branch, and its setup may be the very thing to mend.
        is_owners = (
            work.tip == work.base and not (surface and surface.trunk) and _is_trusted(db, work.base)
        )
        if not branch:  # with no role at work, the clone holds only what would land
            branch, work = "check", work.alone()
        clone = Clone.make(folder, mirror, work.base, branch, author, work)
        cache = surface_folder(settings, surface) / "setup" if surface else folder
        site = Site(cache, folder, clone.path, clone.mounts, recipe_of(surface))
        return cls(db, surface, mirror, clone, site, is_owners)

    def set_up(self) -> Outcome | None:
        """The outcome of `setup`, if it failed."""
        reach = Reach(self.named_hosts, anywhere=True) if self.is_owners else self.setup_reach
        setup = self.site.set_up(reach)
        if self.surface and self.is_owners and not setup.hosts <= set(self.surface.learned_hosts):
            with self.db.write(wake=False) as tx:
                self.surface.learned_hosts = learn_hosts(tx, self.surface.id, setup.hosts)
        failed = setup.outcome if setup.outcome and not setup.outcome.passed else None
        # A code below zero means that HQ itself killed the sandbox, which says nothing of `setup`.
        if self.surface and self.is_owners and not (failed and failed.exit_code < 0):
            self._note_setup(self.surface, setup_cause(failed) if failed else "")
        return failed

    def _note_setup(self, surface: Surface, failure: str) -> None:
        if failure != surface.setup_failure:
            with self.db.write(wake=False) as tx:
                note_setup(tx, surface.id, failure)
            surface.setup_failure = failure

    def require_set_up(self) -> None:
        """Runs setup on the owner's own commit, where a failure is no role's fault."""
        if (failed := self.set_up()) and self.surface:
            raise Unavailable(
                f"The setup of {self.surface.name} fails on its base ({setup_cause(failed)}): "
                f"see `hq surface check {self.surface.name}`."
            )

    def run_checks(self) -> list[Outcome]:
        return self.site.run_checks(Reach(self.named_hosts))

    @property
    def named_hosts(self) -> frozenset[str]:
        return frozenset(self.site.recipe.hosts)

    @property
    def setup_reach(self) -> Reach:
        """On an agent's commit: what `setup` reached on the owner's, and the named hosts."""
        return Reach(self.named_hosts.union(self.surface.learned_hosts if self.surface else ()))


def _is_trusted(db: Database, base: str) -> bool:
    with db.read() as tx:
        return ONLY_TRUSTED_COMMIT.get(tx) in (None, base)


def setup_cause(failed: Outcome) -> str:
    """Why setup failed. The last line alone is often only a pointer to a log."""
    said = one_line(ending(uncoloured(failed.output).strip(), CAUSE_CHARACTERS), CAUSE_CHARACTERS)
    return f"exit {failed.exit_code}, {said}" if said else f"exit {failed.exit_code}"
