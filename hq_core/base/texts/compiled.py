"""Compiled templates are kept in the user's cache folder, which shortens each later start."""

from contextlib import suppress
from pathlib import Path

import platformdirs
from jinja2.bccache import Bucket, FileSystemBytecodeCache


class CompiledTemplates(FileSystemBytecodeCache):
    def __init__(self) -> None:
        super().__init__(str(platformdirs.user_cache_path("hq") / "templates"))

    def dump_bytecode(self, bucket: Bucket) -> None:
        # A disk that is full or read-only costs only the time to compile it again.
        with suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)
