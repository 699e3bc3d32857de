"""One clone, made ready to build in by its surface's recipe."""

import contextlib
import functools
import hashlib
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from hq_core.base.limits import CHECK_TIME, SETUP_TIME
from hq_core.records.delivery.changed_files import PathKind
from hq_core.records.delivery.path_kinds import PathKinds
from hq_core.records.delivery.recipe import Outcome, Recipe
from workers.network.egress import Egress
from workers.network.reach import Reach
from workers.sandbox import clone_files, git_folder
from workers.sandbox.box import HOME, WORKSPACE, Box, Mount
from workers.sandbox.cache import Entry, SetupCache
from workers.sandbox.disk import rule_out_low_disk
from workers.sandbox.host import host
from workers.sandbox.inputs import Inputs
from workers.sandbox.recipe_box import offline, with_proxy, with_recipe
from workers.sandbox.toolchain_supply import Supply, supply

# A failure early in a list or a pipeline must not be hidden by what follows it.
STRICTLY = 'exec /bin/bash -eo pipefail -c "$1"'
INTERPRETERS = ("python3", "node", "ruby", "java", "go", "cc")


@dataclass(frozen=True)
class Setup:
    outcome: Outcome | None = None  # None when the recipe has no setup
    hosts: frozenset[str] = frozenset()  # that it reached, or that the cached run did
    cached: bool = False


class Site:
    def __init__(
        self, cache: Path, scratch: Path, clone: Path, mounts: tuple[Mount, ...], recipe: Recipe
    ) -> None:
        self.cache, self.scratch, self.clone = cache, scratch, clone
        self.mounts, self.recipe = mounts, recipe
        self.kept_out: tuple[str, ...] = ()
        # With these laid over the base, the base's cached setup serves if it read no test.
        self.added_tests: frozenset[str] = frozenset()

    def set_up(self, reach: Reach) -> Setup:
        """Runs setup in a fresh clone.

        Only the owner's own commit, known by its reach, fills the cache.
        """
        if refusal := self._lay_files():
            return Setup(refusal)
        if not self.recipe.setup:
            return Setup()
        began = time.monotonic()
        inputs = Inputs(self.clone)
        cache = SetupCache(self.cache, self._key(inputs), self._own_mounts(writable=True))
        history = git_folder.mark_of_history(self.clone)

        def fits(entry: Entry) -> bool:
            if self.added_tests and PathKind.TEST in map(PathKinds(self.recipe).of, entry.read):
                return False
            same_files = inputs.content(entry.read) == entry.content
            return same_files and entry.history in (None, history)

        if entry := cache.restore(fits):
            git_folder.add(self.clone, entry.git_additions)
            self._keep_out(entry.made)
            seconds = time.monotonic() - began
            outcome = Outcome(
                command=self.recipe.setup, exit_code=0, output=entry.output, seconds=seconds
            )
            return Setup(outcome, frozenset(entry.hosts), cached=True)
        if not reach.anywhere:
            return self._run_setup(reach, list(inputs.listing))[0]

        inputs.watch()
        setup, made = self._run_setup(reach, list(inputs.listing))
        after = clone_files.listing(self.clone, within=inputs.listing)
        if setup.outcome and setup.outcome.passed and inputs.can_be_replayed(after):
            read, bound_to = inputs.read(after), history if inputs.used_git() else None
            hosts, output = sorted(setup.hosts), setup.outcome.output
            entry = Entry(
                read, inputs.content(read), bound_to, made, hosts, output, inputs.git.additions()
            )
            cache.store(entry, [*inputs.changed(after), *inputs.git.written()])
        return setup

    def set_up_again(self, reach: Reach) -> Setup:
        """Runs setup where an agent is at work. The cache is neither read nor written."""
        if not self.recipe.setup:
            return Setup()
        return self._run_setup(reach, list(clone_files.listing(self.clone)))[0]

    def with_other(self, recipe: Recipe) -> "Site":
        """The same clone and home, under another recipe."""
        site = Site(self.cache, self.scratch, self.clone, self.mounts, recipe)
        site.kept_out, site._private = self.kept_out, self._private
        return site

    @contextlib.contextmanager
    def box(self, reach: Reach, writable: bool = True) -> Iterator[Box]:
        with self._served(reach, writable) as (box, _):
            yield box

    def run_checks(self, reach: Reach) -> list[Outcome]:
        return self.run(self.recipe.checks, reach) if self.recipe.checks else []

    def run(
        self, commands: Sequence[str], reach: Reach, timeout: timedelta = CHECK_TIME
    ) -> list[Outcome]:
        """Runs each command in a sandbox of its own, whether or not the one before it passed."""
        with self.box(reach) as box:
            return [self._run(box, command, timeout) for command in commands]

    @functools.cached_property
    def _private(self) -> Path:
        self.scratch.mkdir(parents=True, exist_ok=True, mode=0o700)
        folder = Path(tempfile.mkdtemp(prefix="site-", dir=self.scratch))
        (folder / "home").mkdir()
        return folder

    @functools.cached_property
    def _toolchains(self) -> Supply:
        return supply(self.recipe.toolchains)

    def _own_mounts(self, writable: bool) -> tuple[Mount, ...]:
        return Mount(self.clone, WORKSPACE, writable), Mount(self._private / "home", HOME, True)

    @contextlib.contextmanager
    def _served(self, reach: Reach, writable: bool) -> Iterator[tuple[Box, set[str]]]:
        bare = Box((*self._own_mounts(writable), *self.mounts))
        box = with_recipe(bare, self.recipe, self._toolchains)
        if reach == Reach():
            yield offline(box), set()
            return
        socket = Path(tempfile.mkdtemp(dir=self._private), "egress")
        with Egress(socket, reach) as egress:
            yield with_proxy(box, socket), egress.reached

    def _run(self, box: Box, command: str, timeout: timedelta) -> Outcome:
        outcome = box.run(STRICTLY, command, timeout=timeout)
        rule_out_low_disk(outcome, self.clone)
        return outcome.model_copy(update={"command": command})

    def _run_setup(self, reach: Reach, before: list[str]) -> tuple[Setup, list[str]]:
        with self._served(reach, writable=True) as (box, reached):
            outcome = self._run(box, self.recipe.setup, SETUP_TIME)
        made = sorted(clone_files.listing(self.clone, within=before).keys() - before)
        self._keep_out(made)
        return Setup(outcome, frozenset(reached)), made

    def _lay_files(self) -> Outcome | None:
        self._keep_out(list(self.recipe.files))
        for path, text in self.recipe.files.items():
            try:
                clone_files.write(self.clone, path, text.encode())
            except (NotADirectoryError, IsADirectoryError):
                output = f"The test-only file {path} has a link, a file or a folder in its way."
                return Outcome(command=f"write {path}", exit_code=1, output=output, seconds=0)
        return None

    def _keep_out(self, paths: list[str]) -> None:
        if paths:
            self.kept_out = tuple(sorted({*self.kept_out, *paths}))
            # `kept_out` is what binds: a broken .git costs only a tidy `git status`.
            with contextlib.suppress(OSError):
                clone_files.exclude(self.clone, self.kept_out)

    def _key(self, inputs: Inputs) -> str:
        found = (shutil.which(name, path=host().env["PATH"]) for name in INTERPRETERS)
        tools = [*map(Path, filter(None, found)), *host().toolchains]
        # A version manager rewrites its shims at each login, with no change of version.
        versions = [
            (t, t.stat().st_mtime_ns) for t in tools if "shims" not in t.parts and t.exists()
        ]
        recipe = self.recipe.model_dump_json(exclude={"checks", "hosts", "tests"})
        facts = (recipe, versions, self._toolchains.folders, inputs.shape(self.added_tests))
        return hashlib.sha256(ascii(facts).encode()).hexdigest()
