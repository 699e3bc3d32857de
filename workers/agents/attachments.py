"""The files that a role attaches to its submission. They are shown, and never merged."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from hq_core.base.errors import Refused
from hq_core.base.limits import REVIEW_FILE_BYTES, REVIEW_FILES
from hq_core.base.plain_text import one_line
from hq_core.records.delivery.review_files import is_picture
from hq_core.records.delivery.work import Work
from workers.agents.save_work import measure, save
from workers.agents.toolbox import RoleContext
from workers.sandbox import clone_files
from workers.sandbox.box import WORKSPACE
from workers.sandbox_tools.equipment import LOGS
from workers.sandbox_tools.shell import Shell
from workers.workspace.diffstat import store_files

COPY = "attached"
WOULD_NOT_LAND = (
    "{} is attached, so unless it is committed it will not be merged. "
    "If it is part of the work, do not attach it."
)
WOULD_LAND = (
    "{} is attached, but it is also committed, so it will be merged. "
    "If it is only for show, `git rm --cached` it and commit."
)


@dataclass(frozen=True)
class Attachment:
    name: str
    content: bytes
    in_clone: str  # its path there, or nothing


async def collect(shell: Shell, paths: Sequence[str]) -> list[Attachment]:
    if len(paths := list(dict.fromkeys(paths))) > REVIEW_FILES:
        raise Refused(f"Not submitted: attach at most {REVIEW_FILES} files.")
    found: list[Attachment] = []
    for number, path in enumerate(paths, 1):
        name = one_line(PurePosixPath(path).name[-120:], 120)
        wanted = {"path": path, "target": f"{LOGS}/{COPY}", "is_picture": is_picture(name)}
        if (reply := await shell.call("hand_out", wanted)).failed:
            raise Refused(f"Not submitted, as a file cannot be attached. {reply.text}")
        if any(name == other.name for other in found):
            name = f"{number}-{name}"
        outside, _, in_clone = reply.text.partition(f"{WORKSPACE}/")
        content = await asyncio.to_thread(_copied, shell)
        found.append(Attachment(name, content, "" if outside else in_clone))
    return found


def save_without(context: RoleContext, attached: Sequence[Attachment]) -> Work:
    """Where a file may be meant to land after all, the role is asked once.

    With no surface nothing is merged, and each file in the workspace stays a deliverable.
    """
    mirror, keeper = context.workshop.mirror, context.workshop.clone.keeper
    paths = [each.in_clone for each in attached if each.in_clone]
    if not (mirror and paths):
        return save(context)
    with keeper.leaving_out(paths):
        work = save(context)
    landing, in_base = measure(context, work)[0].paths, set(mirror.files(work.base))
    doubts = [
        (WOULD_LAND if path in landing else WOULD_NOT_LAND).format(path)
        for path in paths
        if path not in in_base and (path in landing or not is_picture(path))
    ]
    if not (warned := context.workshop.clone.warnings).issuperset(doubts):
        warned.update(doubts)
        raise Refused("\n".join([*doubts, "Put that right, or call again if it is as you want."]))
    return work


def store(context: RoleContext, attached: Sequence[Attachment]) -> dict[str, str]:
    """Names and blobs, but for the files that are delivered anyway."""
    shown = [each for each in attached if context.workshop.surface or not each.in_clone]
    return store_files(context.job.db, {each.name: each.content for each in shown})


def _copied(shell: Shell) -> bytes:
    """The role's commands can write to that folder, so no link is followed and no size trusted."""
    with clone_files.opened(shell.output_folder, COPY) as file:
        return file.read(REVIEW_FILE_BYTES) or b""
