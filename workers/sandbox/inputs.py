"""What `setup` depends on, found by watching which of the clone's files it reads.

A list of known manifests would miss the sources that a setup compiles or copies, and a check would
then run stale code. So each file's access time is zeroed beforehand, and the kernel marks those
that are read.
"""

import hashlib
import os
import stat
from collections.abc import Container, Iterable
from pathlib import Path

from workers.sandbox import clone_files
from workers.sandbox.clone_files import version
from workers.sandbox.git_folder import GitFolder

GIT_HEAD = ".git/HEAD"  # Every git command reads it.


class Inputs:
    """A clone as it is before `setup`."""

    def __init__(self, clone: Path) -> None:
        self._clone = clone
        self.listing = clone_files.listing(clone)
        self._digests: dict[str, str] = {}
        self._armed: dict[str, os.stat_result] = {}
        self._marks_reads = False  # A disk mounted with `noatime` does not.

    def shape(self, without: Container[str] = ()) -> str:
        """What can be learnt without reading a file, which leaves no mark."""
        digest = hashlib.sha256()
        for path, status in sorted(self.listing.items()):
            if path in without:
                continue
            mode = status.st_mode
            target = clone_files.link_target(self._clone, path) if stat.S_ISLNK(mode) else ""
            facts = (path, stat.S_IFMT(mode), mode & stat.S_IXUSR, status.st_size == 0, target)
            digest.update(ascii(facts).encode())
        return digest.hexdigest()

    def content(self, paths: Iterable[str]) -> str:
        digest = hashlib.sha256()
        for path in paths:
            if path not in self._digests:
                self._digests[path] = clone_files.digest(self._clone, path)
            digest.update(self._digests[path].encode())
        return digest.hexdigest()

    def watch(self) -> None:
        files = [path for path, status in self.listing.items() if stat.S_ISREG(status.st_mode)]
        self.content(files)  # Now, since setup may rewrite them.
        self._zero_access_time(GIT_HEAD)
        clone_files.digest(self._clone, GIT_HEAD)
        self._marks_reads = clone_files.status(self._clone, GIT_HEAD).st_atime_ns != 0
        self._armed = {path: self._zero_access_time(path) for path in files}
        self._zero_access_time(GIT_HEAD)
        self.git = GitFolder(self._clone)

    def used_git(self) -> bool:
        """Through git, setup can read any file and the history, with no mark on the files."""
        return not self._marks_reads or clone_files.status(self._clone, GIT_HEAD).st_atime_ns != 0

    def can_be_replayed(self, after: dict[str, os.stat_result]) -> bool:
        """Whether setup only added and rewrote files, which is all that unpacking can do."""
        for path, was in self.listing.items():
            if path not in after or stat.S_IFMT(after[path].st_mode) != stat.S_IFMT(was.st_mode):
                return False
            if stat.S_ISLNK(was.st_mode) and version(after[path]) != version(was):
                return False
        return self.git.can_be_replayed()

    def changed(self, after: dict[str, os.stat_result]) -> list[str]:
        """The files that setup wrote, replaced or linked to."""
        return [path for path, was in self._armed.items() if version(after[path]) != version(was)]

    def read(self, after: dict[str, os.stat_result]) -> list[str]:
        if self.used_git():
            return sorted(self._armed)
        return sorted({*self.changed(after), *(p for p in self._armed if after[p].st_atime_ns)})

    def _zero_access_time(self, path: str) -> os.stat_result:
        with clone_files.parent_of(self._clone, path) as (folder, name):
            written = os.lstat(name, dir_fd=folder).st_mtime_ns
            os.utime(name, ns=(0, written), dir_fd=folder, follow_symlinks=False)
            return os.lstat(name, dir_fd=folder)
