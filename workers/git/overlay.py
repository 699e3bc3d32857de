"""One side of a change, with some of its files as they are on the other side."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field

from hq_core.records.delivery.work import Work
from workers.base.git_command import as_text
from workers.git.bench import Bench
from workers.git.manifests import is_manifest
from workers.git.repository import bundled, commit_tree, signature


@dataclass(frozen=True)
class Overlay:
    work: Work
    added_tests: frozenset[str] = frozenset()  # that the base lacks, with their new folders
    # These are laid after `setup`, which must still install what the change depends on.
    manifests: Mapping[str, bytes | None] = field(default_factory=dict)


def over_base(bench: Bench, paths: Container[str]) -> Overlay:
    base = bench.work.base
    commit = _lay(bench, _differences(bench, base, bench.work.tip, paths), base)
    listing = ("diff-tree", "-r", "-t", "-z", "--name-only", "--diff-filter=A", base, commit)
    added = bench.git(*listing).records
    return Overlay(bundled(bench.git, base, commit), frozenset(map(as_text, added)))


def over_change(bench: Bench, paths: Container[str], settings: Container[str]) -> Overlay:
    """`settings` are the files of the checks among `paths`. A test's fixture is no manifest."""
    git, work = bench.git, bench.work
    rows, manifests = [], {}
    for mode, blob, raw in _differences(bench, work.tip, work.base, paths):
        if (path := as_text(raw)) in settings and is_manifest(path):
            manifests[path] = git("cat-file", "-p", blob).raw if blob.strip("0") else None
        else:
            rows += [(mode, blob, raw)]
    return Overlay(bundled(git, work.base, _lay(bench, rows, work.tip)), manifests=manifests)


def _differences(
    bench: Bench, onto: str, source: str, paths: Container[str]
) -> list[tuple[str, str, bytes]]:
    """Each path's mode and object in `source`. They are all zeros where it lacks the path."""
    records = bench.git("diff-tree", "-r", "-z", onto, source).records
    entries = zip(map(str.split, map(as_text, records[::2])), records[1::2], strict=True)
    return [(facts[1], facts[3], path) for facts, path in entries if as_text(path) in paths]


def _lay(bench: Bench, rows: list[tuple[str, str, bytes]], onto: str) -> str:
    git = bench.git
    git("read-tree", onto)
    listed = b"".join(f"{mode} {blob}\t".encode() + path + b"\0" for mode, blob, path in rows)
    git("update-index", "-z", "--index-info", feed=listed)
    tree = git("write-tree").text
    return commit_tree(git, tree, bench.work.base, message="Try other tests", by=signature())
