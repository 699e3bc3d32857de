"""Long content travels as files, which the agent can open and cannot change."""

from pathlib import Path, PurePosixPath

from hq_core.base.plain_text import ending
from hq_core.base.storage.base import storable
from hq_core.base.storage.blobs import load_blob
from hq_core.base.storage.database import Tx
from hq_core.records.inbox.owner_input import Part

FILES = "/hq/files"


class Handouts:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(exist_ok=True)
        # What a role has been shown of the owner's, so that a packet adds only the rest.
        self.shown_parts: list[Part] = []
        self.shown_files: dict[str, str] = {}
        self.pictures: list[str] = []  # paths, to be shown with the first message
        self._blobs: dict[str, tuple[str, str]] = {}  # name -> blob, path

    def put(self, name: str, content: bytes) -> str:
        """Returns the path as the agent sees it. No name can leave the folder."""
        parts = [
            part.encode(errors="replace")[-200:].decode(errors="ignore")
            for part in PurePosixPath(storable(name)).parts
            if part.strip("./")
        ]
        path = self.folder.joinpath(*parts)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return "/".join([FILES, *parts])

    def put_blob(self, tx: Tx, name: str, blob: str) -> str:
        """A file that is already there is not written again, as the agent may be reading it."""
        if name not in self._blobs or self._blobs[name][0] != blob:
            self._blobs[name] = blob, self.put(name, load_blob(tx, blob))
        return self._blobs[name][1]

    def inline(self, text: str, name: str, most: int, *, from_end: bool = False) -> str:
        """The text itself if it is short, or else a piece of it and the path of the whole."""
        if len(text) <= most:
            return text
        path = self.put(name, text.encode(errors="replace"))
        piece = ending(text, most // 2) if from_end else text[: most // 2] + "…"
        return f"{piece}\n[{len(text):,} characters in all: read {path}]"
