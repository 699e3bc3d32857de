"""What a box needs before the tools can run in it."""

import functools
import importlib.util
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import hq_core
import workers
from workers.base.programs import program, programs_folder
from workers.sandbox.box import WORKSPACE, Box, Mount
from workers.sandbox.host import host
from workers.sandbox.secrets import secrets_in
from workers.sandbox.toolchains import is_system
from workers.sandbox_tools.inside import server
from workers.sandbox_tools.inside.ripgrep import RIPGREP

OUTPUT = "output"
LOGS = f"/hq/{OUTPUT}"
CODE = "/run/hq/code"
LAUNCHER = "/run/hq/tools"
# No word of this command line is one that an agent would give to `pkill -f`, such as "python".
COMMAND = (f"{LAUNCHER}/hq-tools", "-ISB", "-Xutf8", f"{LAUNCHER}/hq-start")
# Importing the server here also leaves its bytecode, which a sandbox cannot write for itself.
START = f"""
import sys
sys.path.append({CODE!r})
from {server.__name__} import serve
serve()
"""
PROJECT_PROGRAMS = (f"{WORKSPACE}/.venv/bin", f"{WORKSPACE}/node_modules/.bin")
# Nobody is there to answer a prompt, and a command that is ended must have shown its output.
UNATTENDED = {"GIT_EDITOR": "true", "GIT_TERMINAL_PROMPT": "0", "PYTHONUNBUFFERED": "1"}
# For pictures and documents: each module, and what it needs of the modules beside it.
LIBRARIES = {
    "PIL": ("pillow.libs",),
    "pypdfium2": ("pypdfium2_raw", "pypdfium2_cfg"),
    "openpyxl": ("et_xmlfile",),
    "docx": ("lxml", "typing_extensions.py"),
    "pptx": ("xlsxwriter",),
}


def with_tools(box: Box, folder: Path) -> Box:
    launcher, logs = folder / "launcher", folder / OUTPUT
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    logs.mkdir(exist_ok=True)
    launcher.mkdir(exist_ok=True)
    (launcher / "hq-start").write_text(START)
    with suppress(FileExistsError):
        (launcher / "hq-tools").symlink_to(_interpreter())
    shared, secrets = _shared()
    own = (Mount(launcher, LAUNCHER), Mount(logs, LOGS, writable=True))
    if not box.plain:
        # Shown whole, so that a browser or a Python that is fetched during the run appears in it.
        shared = [Mount(programs_folder(), str(programs_folder())), *shared]
    path = [*PROJECT_PROGRAMS, box.env.get("PATH", host().env["PATH"]), str(Path(RIPGREP).parent)]
    return replace(
        box,
        mounts=(*box.mounts, *shared, *own),
        env={**UNATTENDED, **box.env, "PATH": ":".join(path)},
        covered=(*box.covered, *secrets),
    )


def _interpreter() -> Path:
    return Path(sys.base_prefix, "bin", f"python3.{sys.version_info.minor}").resolve()


@functools.cache
def _shared() -> tuple[list[Mount], list[Path]]:
    """The mounts that are the same for every sandbox, and the secrets to cover in them."""
    # The interpreter finds its libraries by its own path. The rest of its prefix may be private.
    prefix = _interpreter().parent.parent
    libraries = [prefix / name for name in {"lib", sys.platlibdir} if not is_system(str(prefix))]
    own_paths = [_interpreter(), *libraries] if libraries else []
    mounts = [Mount(path, str(path)) for path in own_paths]
    mounts += [Mount(program("ripgrep", "rg").parent.parent, str(Path(RIPGREP).parent.parent))]
    packages = [Path(package.__path__[0]) for package in (hq_core, workers)]
    for module, companions in LIBRARIES.items():
        if (spec := importlib.util.find_spec(module)) and spec.origin:
            package = Path(spec.origin).parent
            packages += filter(Path.exists, [package, *map(package.with_name, companions)])
    mounts += [Mount(package, f"{CODE}/{package.name}") for package in packages]
    return mounts, [secret for path in libraries for secret in secrets_in(path, host().hq_home)]
