"""One download, search or mail, in a sandbox of its own that sees none of an agent's files."""

import asyncio
import compileall
import functools
import importlib.util
import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from hq_core.base import limits
from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from workers.network.egress import Egress
from workers.network.reach import Reach, Resolver, resolve
from workers.sandbox.box import Box, Limits, Mount
from workers.sandbox.recipe_box import with_proxy
from workers.sandbox_tools.equipment import CODE, COMMAND, with_tools

LIBRARIES = ("bs4", "ddgs", "httpx", "lxml", "markdownify", "soupsieve")
# A file in base64, with its text beside it.
ANSWER_BYTES = 3 * limits.WEB_FILE_BYTES
START = "import sys; sys.path += sys.argv[1:]; from {} import main; main()"
Answer = TypeVar("Answer", bound=BaseModel)


async def run_errand(
    request: dict[str, str],
    answer: type[Answer],
    reach: Reach,
    scratch: Path,
    resolver: Resolver = resolve,
    program: str = "workers.web.inside.main",
) -> Answer:
    """It leaves through the same proxy as a role's commands do, so the same address rules hold."""
    with tempfile.TemporaryDirectory(prefix="web-", dir=scratch) as name:
        folder = Path(name)
        with Egress(folder / "egress", reach, resolver):
            argv = await asyncio.to_thread(_argv, folder, program)
            said = await _run(argv, json.dumps(request).encode())
    try:
        if failure := json.loads(said).get("failure"):
            raise Refused(one_line(str(failure), 500))
        return answer.model_validate_json(said)
    except (ValueError, ValidationError):
        cause = one_line(said[-300:].decode(errors="replace"), 300) or "it crashed"
        raise Refused(f"HQ's sandbox gave no result ({cause}).") from None


def _argv(folder: Path, program: str) -> list[str]:
    mounts = tuple(Mount(path, f"/run/hq/libraries/{n}") for n, path in enumerate(_libraries()))
    bounds = Limits(memory_bytes=limits.FILE_TOOL_MEMORY_BYTES)
    box = with_tools(with_proxy(Box(mounts, limits=bounds), folder / "egress"), folder)
    return box.argv(
        [*COMMAND[:-1], "-c", START.format(program), CODE, *(mount.target for mount in mounts)]
    )


@functools.cache
def _libraries() -> list[Path]:
    """The folders that hold them. A sandbox cannot write bytecode, and is slow without it."""
    specs = map(importlib.util.find_spec, LIBRARIES)
    packages = [Path(spec.origin).parent for spec in specs if spec and spec.origin]
    for package in packages:
        if os.access(package, os.W_OK):
            compileall.compile_dir(package, quiet=2)
    return sorted({package.parent for package in packages})


async def _run(argv: list[str], request: bytes) -> bytes:
    pipe, seconds = asyncio.subprocess.PIPE, 2 * limits.WEB_TIME.total_seconds()
    process = await asyncio.create_subprocess_exec(
        *argv,
        stdin=pipe,
        stdout=pipe,
        stderr=asyncio.subprocess.STDOUT,
        env={},
        limit=ANSWER_BYTES,
        process_group=0,
    )
    assert process.stdin and process.stdout
    try:
        process.stdin.write(request + b"\n")
        async with asyncio.timeout(seconds):
            return await process.stdout.readline()
    except TimeoutError:
        raise Refused(f"HQ gave up on that after {seconds:g} s.") from None
    except ValueError:
        raise Refused("That holds too much text to read.") from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()
