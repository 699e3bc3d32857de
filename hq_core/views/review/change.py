"""A diff, cut into its files."""

import codecs
import re
from dataclasses import dataclass, replace

from hq_core.base.limits import REVIEW_OPEN_LINES
from hq_core.model.delivery import Submission
from hq_core.records.delivery.changed_files import ChangedFile, PathKind
from hq_core.records.delivery.path_kinds import PathKinds
from hq_core.records.delivery.proof import changed_files_of
from hq_core.records.delivery.recipe import Recipe

# Each line of a file's content has a mark before it, so none can pose as this.
_NEXT_FILE = "\ndiff --git "
_FACT = re.compile(r"(?m)^(rename from|rename to|\w+ file mode|old mode|new mode|Binary) (.*)")
_ORDINARY_MODE = "100644"


@dataclass(frozen=True)
class FileDiff:
    facts: ChangedFile
    hunks: str = ""
    mode: str = ""  # if it changed, or is that of a new link or program
    is_cut: bool = False  # the stored diff ends before this file does

    @property
    def lines(self) -> int:
        return self.hunks.count("\n") + 1 if self.hunks else 0

    @property
    def starts_open(self) -> bool:
        is_dull = self.facts.kind is PathKind.GENERATED or self.facts.status == "deleted"
        return not is_dull and self.lines <= REVIEW_OPEN_LINES


@dataclass(frozen=True)
class ShownChange:
    commit: str
    files: list[FileDiff]

    @property
    def added(self) -> int:
        return sum(file.facts.added or 0 for file in self.files)

    @property
    def removed(self) -> int:
        return sum(file.facts.removed or 0 for file in self.files)


def submitted_change(submission: Submission) -> ShownChange:
    """Every file is listed, also one that a very long diff had no room for."""
    if not (known := changed_files_of(submission)):
        files = {each.facts.path: each for each in files_in(submission.diff, Recipe())}
        for path in submission.paths:
            facts = ChangedFile(path=path, kind=PathKind.CODE, status="edited", added=0, removed=0)
            files.setdefault(path, FileDiff(facts, is_cut=True))
        return ShownChange(submission.snapshot.tip, list(files.values()))
    found = _by_path(submission.diff)
    return ShownChange(submission.snapshot.tip, [_with(each, found) for each in known])


def files_in(diff: str, recipe: Recipe) -> list[FileDiff]:
    """For a diff that comes with no list of its files."""
    if not (found := _by_path(diff)):
        return []
    kinds = PathKinds(recipe)
    return [
        replace(file, facts=file.facts.model_copy(update={"kind": kinds.of(path)}))
        for path, file in found.items()
    ]


def _with(facts: ChangedFile, found: dict[str, FileDiff]) -> FileDiff:
    if (file := found.get(facts.path)) is None:
        return FileDiff(facts, is_cut=True)
    is_cut = (file.facts.added or 0) < (facts.added or 0)
    is_cut |= (file.facts.removed or 0) < (facts.removed or 0)
    return replace(file, facts=facts, is_cut=is_cut)


def _by_path(diff: str) -> dict[str, FileDiff]:
    found: dict[str, FileDiff] = {}
    for section in ("\n" + diff.removesuffix("\n")).split(_NEXT_FILE)[1:]:
        file = _read(section)
        # A file that becomes a link is written twice: as deleted, and as new.
        if old := found.get(file.facts.path):
            facts = file.facts.model_copy(update={"status": "edited", "removed": old.facts.removed})
            file = FileDiff(facts, f"{old.hunks}\n{file.hunks}".strip("\n"), file.mode)
        found[file.facts.path] = file
    return found


def _read(section: str) -> FileDiff:
    header, mark, hunks = section.partition("\n@@")
    names, said = header.partition("\n")[0], dict(_FACT.findall(header))
    was, is_text = _unquoted(said.get("rename from", "")), "Binary" not in said
    # But for a rename, the first line is the same path twice, which may hold spaces.
    path = _unquoted(said["rename to"]) if was else _unquoted(names[len(names) // 2 + 1 :])[2:]
    is_new, is_gone = "new file mode" in said, "deleted file mode" in said
    facts = ChangedFile(
        path=path,
        kind=PathKind.CODE,
        status="renamed" if was else "added" if is_new else "deleted" if is_gone else "edited",
        added=hunks.count("\n+") if is_text else None,
        removed=hunks.count("\n-") if is_text else None,
        was=was,
    )
    mode = said.get("new mode") or said.get("new file mode", "").replace(_ORDINARY_MODE, "")
    return FileDiff(facts, mark[1:] + hunks, mode)


def _unquoted(name: str) -> str:
    """git writes an unusual name in quotes, with its bytes escaped as in C."""
    if not (name.startswith('"') and name.endswith('"')):
        return name
    escaped = codecs.decode(name[1:-1].encode(), "unicode_escape", "replace")
    return escaped.encode("latin-1", "replace").decode(errors="replace")
