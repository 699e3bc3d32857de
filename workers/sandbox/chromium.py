"""The host's Chromium, and what it needs in order to start in a sandbox."""

import shutil
from pathlib import Path

from hq_core.base.limits import KIB
from workers.sandbox.secrets import OWN_ETC
from workers.sandbox.toolchains import is_system

NAMES = ("chromium", "chromium-browser", "google-chrome")
GOOGLES_FOLDER = Path("/opt/google/chrome")
# Where Karma, Lighthouse and Puppeteer look for a browser.
VARIABLES = ("CHROME_BIN", "CHROME_PATH", "PUPPETEER_EXECUTABLE_PATH")


def find_chromium(path: str) -> Path | None:
    found = filter(None, (shutil.which(name, path=path) for name in NAMES))
    return next(filter(_can_start, map(Path, found)), None)


def chromium_mounts(chromium: Path) -> list[str]:
    """Arguments for bubblewrap."""
    if chromium.resolve().parent == GOOGLES_FOLDER:
        return ["--ro-bind", str(GOOGLES_FOLDER), str(GOOGLES_FOLDER)]
    return ["--ro-bind", str(OWN_ETC / "chromium.d"), "/etc/chromium.d"]


def _can_start(launcher: Path) -> bool:
    """Ubuntu's is a snap, or a script that starts one, and no snap starts in a sandbox."""
    target = launcher.resolve()
    if target.name == "snap" or not (is_system(str(target)) or target.parent == GOOGLES_FOLDER):
        return False
    with target.open("rb") as file:
        return b"/snap/bin/" not in file.read(8 * KIB)
