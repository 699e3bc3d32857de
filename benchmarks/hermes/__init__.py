"""Hermes Agent, the closest peer, on the work of `path` and `graph`.

It is installed once, into the user's cache folder. It then runs beside its stand-ins, in a
namespace that has no network but loopback and one folder to write to.
"""

import json
import subprocess
import sys
import tempfile
import venv

import platformdirs

from workers.base.programs import program

VERSION = "0.19.0"
# The second is the part of its `messaging` extra that Telegram needs, at the version pinned there.
PACKAGES = (f"hermes-agent=={VERSION}", "python-telegram-bot[webhooks]==22.6")
ISOLATION = (
    "--unshare-net", "--unshare-pid", "--die-with-parent", "--new-session",
    "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/run",
)  # fmt: skip


def installed():
    folder = platformdirs.user_cache_path("hq-benchmarks") / f"hermes-{VERSION}"
    if not (whole := folder / ".whole").exists():
        print(f"Installing Hermes Agent {VERSION} into {folder}, once.", file=sys.stderr)
        venv.create(folder, clear=True, symlinks=True, with_pip=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *PACKAGES], check=True)
        whole.touch()
    return folder


def measure():
    with tempfile.TemporaryDirectory(prefix="hq-bench-") as folder:
        box = [program("sandbox", "bwrap"), *ISOLATION, "--bind", folder, folder]
        inside = [sys.executable, "-m", "benchmarks.hermes.timing", installed(), folder]
        return json.loads(subprocess.check_output([*box, *inside], env={"TMPDIR": folder}))
