"""Long content travels as files, which the agent can open and cannot change."""

from pathlib import Path, PurePosixPath

from hq_core.plain_text import ending
from hq_core.storage.base import storable

FILES = "/hq/files"


class Handouts:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(exist_ok=True)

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

    def inline(self, text: str, name: str, most: int, *, from_end: bool = False) -> str:
        """The text itself if it is short, or else a piece of it and the path of the whole."""
        if len(text) <= most:
            return text
        path = self.put(name, text.encode(errors="replace"))
        piece = ending(text, most // 2) if from_end else text[: most // 2] + "…"
        return f"{piece}\n[{len(text):,} characters in all: read {path}]"
