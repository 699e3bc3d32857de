"""Removes a folder in which an agent has worked."""

import subprocess
from pathlib import Path

from hq_core.base.errors import Unavailable


def remove(path: Path) -> None:
    """Removes a folder of any modes and depth, and follows no link. A missing one is no fault."""

    def succeeds(*command: str) -> bool:
        # Unlike shutil, these walk a tree of any depth, and neither follows a link inside it.
        done = subprocess.run([*command, "--", path], capture_output=True, env={})
        return done.returncode == 0

    if not succeeds("rm", "-rf"):
        if not path.is_symlink():
            succeeds("chmod", "-R", "u+rwX")
        if not succeeds("rm", "-rf"):
            raise Unavailable(f"Could not remove {path}: remove it by hand.")
