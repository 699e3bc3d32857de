"""Asks the sandbox's browser for a picture, and starts the browser if none is running."""

import base64
import hashlib
import io
import json
import os
import socket
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from PIL import Image

from hq_core.base.errors import Refused
from hq_core.base.limits import READ_PICTURE_SIDE, SCREENSHOT_TIME
from workers.sandbox_tools.inside.call import Answer
from workers.sandbox_tools.inside.files import located, missing, save
from workers.sandbox_tools.inside.pictures import encoded

ADDRESS = "\0hq-browser"  # It has no file, so cleaning /tmp cannot remove it.
FOLDER = "/tmp/screenshots"
LOG = "/tmp/.hq-browser.log"
START = """
import sys
sys.path.append(sys.argv[1])
from workers.sandbox_tools.browser.server import serve
serve(*sys.argv[2:])
"""


def screenshot(*, launch: list[str], wanted: dict[str, Any]) -> Answer:
    request = json.dumps(wanted | {"url": _address(wanted["url"].strip())}).encode() + b"\n"
    said = b""
    with _connected(launch) as line, line.makefile("rb") as stream, suppress(ConnectionError):
        line.sendall(request)
        said = stream.readline()
    if not said:
        raise Refused(
            f"The browser crashed, or the page kept it busy for {SCREENSHOT_TIME.seconds} s. "
            f"The next call starts another. Its log is {LOG}"
        )
    seen = json.loads(said)
    if not seen["picture"]:
        return Answer(seen["text"], failed=True)
    png = base64.b64decode(seen["picture"])
    return Answer(f"{seen['text']}\n{_saved(png, wanted['phone'])}", pictures=_in_pieces(png))


def _saved(png: bytes, phone: bool) -> str:
    """The name comes from the content, so a repeated look gives the very same reply."""
    mark = hashlib.sha256(png).hexdigest()[:6]
    path = f"{FOLDER}/{'phone' if phone else 'desktop'}-{mark}.png"
    try:
        save(path, png)
    except Refused as refusal:
        return str(refusal)
    return f"Saved as {path}"


def _address(url: str) -> str:
    if url.startswith(("http://", "https://", "file://")):
        return url.replace("//0.0.0.0", "//127.0.0.1", 1)  # as a server prints its own address
    if "://" in url:
        raise Refused("Give an http or https address, or a file's path.")
    if os.path.exists(path := located(url)):
        return f"file://{quote(path)}"
    if url.startswith(("/", "./", "../", "~")) or url.partition("/")[0].endswith(".html"):
        raise missing(path)
    is_local = url.startswith(("localhost", "127.", "0.0.0.0", "[::1]"))
    return _address(f"{'http' if is_local else 'https'}://{url}")


def _connected(launch: list[str]) -> socket.socket:
    line = socket.socket(socket.AF_UNIX)
    if line.connect_ex(ADDRESS):
        python, *browser = launch
        code = __file__.partition("/workers/")[0]
        # The browser inherits a socket that already listens, so there is no start to wait for.
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(ADDRESS)
            listener.listen()
            os.posix_spawn(
                python,
                [python, "-IB", "-c", START, code, *browser],
                os.environ,
                file_actions=[
                    (os.POSIX_SPAWN_DUP2, listener.fileno(), 0),
                    (os.POSIX_SPAWN_OPEN, 1, LOG, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600),
                    (os.POSIX_SPAWN_DUP2, 1, 2),
                ],
                setsid=True,
            )
            line.connect(ADDRESS)
    return line


def _in_pieces(png: bytes) -> list[tuple[str, str]]:
    """A long page comes as several pictures, as one that was scaled to fit could not be read."""
    whole = Image.open(io.BytesIO(png)).convert("RGB")
    pieces = []
    for top in range(0, whole.height, READ_PICTURE_SIDE):
        piece = whole.crop((0, top, whole.width, min(top + READ_PICTURE_SIDE, whole.height)))
        piece.thumbnail((READ_PICTURE_SIDE, READ_PICTURE_SIDE))
        pieces += [encoded(piece)]
    return pieces
