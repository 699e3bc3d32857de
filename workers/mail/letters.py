"""Has a raw mail read in a sandbox."""

import asyncio
import base64
from pathlib import Path

from pydantic import Base64Bytes, BaseModel

from hq_core.base.errors import Refused
from workers.network.reach import Reach
from workers.web.errand import run_errand

PROGRAM = "workers.mail.inside.main"


class Letter(BaseModel):
    subject: str = ""
    sender: str = ""
    reply_to: list[str] = []
    message_id: str = ""
    references: list[str] = []  # the thread's first mail comes first
    mailer: str = ""
    is_auto_reply: bool = False
    text: str = ""  # with the headers that a person reads
    files: list[tuple[str, Base64Bytes]] = []
    left_out: list[str] = []  # the names of files past the limits
    fault: str = ""  # why it could not be read


def read_letter(raw: bytes, scratch: Path, *, is_cut: bool = False) -> Letter:
    """A mail that cannot be read holds up no other. A broken sandbox raises, so none is lost."""
    try:
        return _read(raw, is_cut, scratch)
    except Refused as refusal:
        _read(b"", False, scratch)
        return Letter(fault=str(refusal))


def _read(raw: bytes, is_cut: bool, scratch: Path) -> Letter:
    request = {"mail": base64.b64encode(raw).decode(), "is_cut": "yes" * is_cut}
    return asyncio.run(run_errand(request, Letter, Reach(), scratch, program=PROGRAM))
