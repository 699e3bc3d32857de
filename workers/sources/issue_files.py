"""The files that people have attached to an issue. No other link in it is opened."""

import mimetypes
from collections.abc import Sequence
from pathlib import PurePosixPath

from hq_core.base.errors import HQError, Refused
from hq_core.base.limits import EVENT_FILE_BYTES, EVENT_FILES
from workers.forges.api import Throttled
from workers.forges.forge import Forge
from workers.forges.replies import AuthoredReply


def attached_files(
    forge: Forge, texts: Sequence[AuthoredReply]
) -> tuple[list[tuple[str, bytes]], list[str]]:
    """The files, and the names of those that are past the limits or that the forge withholds."""
    names = {url: name for each in texts for url, name in forge.attachments(each).items()}
    files, left_out = list[tuple[str, bytes]](), list[str]()
    for url, name in list(names.items())[:EVENT_FILES]:
        room = EVENT_FILE_BYTES - sum(len(content) for _, content in files)
        try:
            files.append(_download(forge, url, name, room))
        except Throttled:
            raise
        except HQError:
            left_out.append(name)
    return files, left_out + list(names.values())[EVENT_FILES:]


def _download(forge: Forge, url: str, name: str, most_bytes: int) -> tuple[str, bytes]:
    content, kind = forge.api.download(url, most_bytes)
    if kind == "text/html" and mimetypes.guess_type(name)[0] != kind:
        raise Refused("The forge sent its sign-in page in the file's place.")
    ending = "" if PurePosixPath(name).suffix else mimetypes.guess_extension(kind) or ""
    return name + ending, content
