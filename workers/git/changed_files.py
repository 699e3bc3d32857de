"""Lists a change's files in the order in which they are best read."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Literal

from hq_core.base.limits import MIB
from hq_core.records.delivery.changed_files import ChangedFile, PathKind
from hq_core.records.delivery.path_kinds import PathKinds
from hq_core.records.delivery.recipe import Recipe
from workers.base.git_command import Git, as_text
from workers.git.manifests import check_settings, is_manifest

STATUSES: dict[str, Literal["added", "renamed", "deleted"]] = {
    "A": "added",
    "R": "renamed",
    "D": "deleted",
}
# Rust, Zig and Vitest keep tests beside the code.
INLINE_TESTS = r'^\s*#\[(cfg\(test\)|(\w+::)?test)\]|^test "|import\.meta\.vitest'
DOCTESTS = r"^\s*>>> "
NAMED_PATHS = 500  # a command line has its limit, and git orders a diff in quadratic time


def changed_files(git: Git, base: str, tip: str, recipe: Recipe) -> list[ChangedFile]:
    kinds, order = PathKinds(recipe), list(PathKind)
    compared = ("diff-tree", "-r", "-z", "-M", base, tip)
    entries = list(_entries(git(*compared, "-t", "--raw").records))
    new_folders = {path for facts, _, path in entries if facts[:2] == [":000000", "040000"]}
    sizes = dict(_sizes(git(*compared, "--numstat").records))
    files = []
    for (*modes, old, new, letter), was, path in entries:
        if {":040000", "040000"} & set(modes):
            continue
        status = STATUSES.get(letter[0], "edited")
        kind = min(kinds.of(path), kinds.of(was or path), key=order.index)
        if kind is PathKind.CHECK and (
            (status == "added" and posixpath.dirname(path) in new_folders)  # of a new package
            or (is_manifest(path) and not was and _same_settings(git, path, old, new))
        ):
            kind = PathKind.CODE
        added, removed = sizes.get(path, (None, None))
        files += [
            ChangedFile(path=path, kind=kind, status=status, added=added, removed=removed, was=was)
        ]
    code = [each.path for each in files if each.kind is PathKind.CODE]
    shared = _holding_tests(git, base, tip, code[:NAMED_PATHS], recipe) if recipe.checks else set()
    files = [each.model_copy(update={"holds_tests": each.path in shared}) for each in files]
    return sorted(files, key=lambda each: order.index(each.kind))


def order_option(git: Git, files: Sequence[ChangedFile]) -> str:
    """Has git write a diff in the order of `files`."""
    first = [each.path for each in files if each.kind is not PathKind.GENERATED][:NAMED_PATHS]
    patterns = (re.sub(r"([\\*?\[#])", r"\\\1", path).replace("\n", "?") for path in first)
    (order := git.folder / "order").write_text("".join(f"{each}\n" for each in patterns), "utf-8")
    return f"-O{order}"


def _entries(raw: list[bytes]) -> Iterator[tuple[list[str], str, str]]:
    """Each entry's modes, objects and letter, its path before a rename, and its path."""
    records = map(as_text, raw)
    for facts in map(str.split, records):
        was = next(records) if facts[-1][0] == "R" else ""
        yield facts, was, next(records)


def _sizes(raw: list[bytes]) -> Iterator[tuple[str, tuple[int | None, int | None]]]:
    records = map(as_text, raw)
    for record in records:
        added, removed, path = record.split("\t", 2)
        if not path:  # a rename, whose old and new paths follow
            _, path = next(records), next(records)
        yield path, (None, None) if added == "-" else (int(added), int(removed))


def _same_settings(git: Git, path: str, *blobs: str) -> bool:
    read = (
        git.first_bytes(MIB, "cat-file", "-p", blob) if blob.strip("0") else b"" for blob in blobs
    )
    old, new = (check_settings(path, content) for content in read)
    return old == new


def _holding_tests(git: Git, base: str, tip: str, paths: list[str], recipe: Recipe) -> set[str]:
    runs_doctests = any("doctest" in check for check in recipe.checks)
    marks = f"{INLINE_TESTS}|{DOCTESTS}" if runs_doctests else INLINE_TESTS
    suffixes = (".rs", ".zig", ".js", ".ts", *([".py"] if runs_doctests else []))
    if not (paths := [path for path in paths if path.endswith(suffixes)]):
        return set()
    found = git("grep", "-lzIE", "-e", marks, base, tip, "--", *paths, ok=(0, 1))
    return {as_text(record).partition(":")[2] for record in found.records}
