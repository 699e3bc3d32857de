"""What `setup` does in a clone's `.git`, such as installing hooks, and doing that again.

Each clone has settings and ignore rules of its own, so of those two files only what `setup` added
is kept. Any other file is kept whole.
"""

import hashlib
import os
import stat
from pathlib import Path

from workers.base.git_command import ANY_EXIT, Git
from workers.sandbox import clone_files
from workers.sandbox.clone_files import EXCLUDE, read

CONFIG = ".git/config"
# git writes these files when it only looks at a repository.
PASSING = {"index", "objects", "logs", "lfs", "FETCH_HEAD", "ORIG_HEAD"}
# These files refer to git objects, which the cache does not keep.
HISTORY = {"HEAD", "refs", "packed-refs", "shallow", "modules", "worktrees"}


class GitFolder:
    """A clone's `.git` as it is before `setup`."""

    def __init__(self, clone: Path) -> None:
        self._clone = clone
        self._before = self._versions()
        self._config, self._exclude = read(clone, CONFIG), read(clone, EXCLUDE)

    def can_be_replayed(self) -> bool:
        """Whether `setup` only added files and settings, and left the history alone."""
        after = self._versions()
        return (
            self._before.keys() <= after.keys()
            and not any(path.split("/")[1] in HISTORY for path in self.written())
            and self._new_settings() is not None
        )

    def written(self) -> list[str]:
        changed = self._versions().items() - self._before.items()
        return sorted({path for path, _ in changed} - {CONFIG, EXCLUDE})

    def additions(self) -> dict[str, str]:
        """The text to add to each of the two files."""
        known = set(self._exclude.splitlines())
        rules = [rule for rule in read(self._clone, EXCLUDE).splitlines() if rule not in known]
        added = {CONFIG: map(_as_lines, self._new_settings() or ()), EXCLUDE: rules}
        texts = {path: os.fsdecode(b"\n".join(lines)) for path, lines in added.items()}
        return {path: text for path, text in texts.items() if text}

    def _versions(self) -> dict[str, tuple[int, ...]]:
        tops = clone_files.listing(self._clone, within=(), start=".git/")
        found = {path: tops[path] for path in tops if path.split("/")[1] not in PASSING}
        for path in [path for path, status in found.items() if stat.S_ISDIR(status.st_mode)]:
            found |= clone_files.listing(self._clone, start=f"{path}/")
        return {
            path: clone_files.version(status)
            for path, status in found.items()
            if not stat.S_ISDIR(status.st_mode)
        }

    def _new_settings(self) -> list[bytes] | None:
        """None if `setup` took a setting away, which no added line can do."""
        if (config := read(self._clone, CONFIG)) == self._config:
            return []
        before, after = _settings(self._config), _settings(config)
        if not set(map(_key, before)) <= set(map(_key, after)):
            return None
        return [setting for setting in after if setting not in before]


def add(clone: Path, additions: dict[str, str]) -> None:
    for path, text in additions.items():
        clone_files.write(clone, path, b"%s\n%s\n" % (read(clone, path), os.fsencode(text)))


def mark_of_history(clone: Path) -> str:
    """A fresh clone's commit and tags, which is all that git can tell `setup` beyond the files."""
    ref = os.fsdecode(read(clone, ".git/HEAD")).removeprefix("ref: ").strip()
    parts = (read(clone, f".git/{ref}") or os.fsencode(ref), read(clone, ".git/packed-refs"))
    return hashlib.sha256(b"".join(parts)).hexdigest()


def _settings(config: bytes) -> list[bytes]:
    """Parses git settings, each as a key with its value on the next line.

    git is given only the text.
    """
    listing = ("config", "--file=-", "--no-includes", "--list", "-z")
    return Git(Path("/"))(*listing, feed=config, ok=ANY_EXIT).records


def _key(setting: bytes) -> bytes:
    return setting.partition(b"\n")[0]


def _as_lines(setting: bytes) -> bytes:
    key, has_value, value = setting.partition(b"\n")
    group, _, name = key.rpartition(b".")
    section, has_subsection, subsection = group.partition(b".")
    header = section + (b" " + _quoted(subsection) if has_subsection else b"")
    return b"[%s]\n%s" % (header, name) + (b" = " + _quoted(value) if has_value else b"")


def _quoted(text: bytes) -> bytes:
    return b'"%s"' % text.replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
