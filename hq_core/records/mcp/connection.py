"""How an MCP server is reached. `${NAME}` in it stands for the owner's secret of that name."""

import re
import shlex
from collections.abc import Callable, Iterator
from urllib.parse import parse_qsl, urlsplit

from pydantic import BaseModel, ConfigDict

from hq_core.base.errors import Refused
from hq_core.base.limits import MCP_SECONDS

REFERENCE = re.compile(r"\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}")
SHORTEST_SECRET = 8

_SECRET_NAME = re.compile(r"auth|key|token|secret|pass|credential|cookie|signature|_pat$", re.I)
_RANDOM = re.compile(r"(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16}", re.I)
_PASSWORD = re.compile(r"://[^/:@\s]*:([^/\s]+)@")


class Connection(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    url: str = ""
    headers: dict[str, str] = {}
    signs_in: bool = False  # with OAuth
    words: tuple[str, ...] = ()
    env: dict[str, str] = {}
    folder: str = ""
    seconds: int = MCP_SECONDS

    def mapped(self, change: Callable[[str], str]) -> "Connection":
        """A copy in which each text that may hold a reference is changed."""
        return self.model_copy(
            update={
                "url": change(self.url),
                "headers": {name: change(value) for name, value in self.headers.items()},
                "words": tuple(map(change, self.words)),
                "env": {name: change(value) for name, value in self.env.items()},
                "folder": change(self.folder),
            }
        )

    @property
    def references(self) -> list[str]:
        texts = (self.url, *self.words, self.folder, *self.headers.values(), *self.env.values())
        return sorted({name for text in texts for name, _ in REFERENCE.findall(text)})

    @property
    def keys(self) -> set[str]:
        """The values in it that look like keys, by their names or by their form."""
        found = set()
        for name, value in self._named_values():
            found.update(_PASSWORD.findall(value))
            if _SECRET_NAME.search(name):
                found |= {value, value.rpartition(" ")[2]}  # what follows `Bearer`
            found.update(filter(_RANDOM.search, re.split(r"[\s/?&=:@]", value)))
        return {key for key in found if len(key) >= SHORTEST_SECRET and not REFERENCE.search(key)}

    @property
    def shown(self) -> str:
        text = self.url or " ".join(
            w if REFERENCE.search(w) else shlex.quote(w) for w in self.words
        )
        for key in sorted(self.keys, key=len, reverse=True):
            text = text.replace(key, "[secret]")
        return _PASSWORD.sub("://[secret]@", text)

    @property
    def offered(self) -> str:
        """What the owner reads of a server that someone else has written down."""
        gets = f", which gets {', '.join(self.references)}" if self.references else ""
        return f"{self.shown}{gets}"

    def _named_values(self) -> Iterator[tuple[str, str]]:
        yield from (*self.headers.items(), *self.env.items(), ("", self.url))
        yield from parse_qsl(self.url.partition("?")[2])
        for before, word in zip(("", *self.words), self.words, strict=False):
            if named := re.fullmatch(r"([\w-]+)(?:=|: )(.+)", word):
                yield named[1], named[2]
            else:
                yield before if before.startswith("-") and "=" not in before else "", word


def validate_connection(connection: Connection) -> None:
    """No error quotes a value, as it may be a key."""
    if connection.url:
        try:
            parts = urlsplit(connection.url)
            is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_web = False
        if not is_web or re.search(r"\s", connection.url):
            raise Refused("That is no server's address: write it as https://HOST/PATH.")
        if connection.env:
            raise Refused("A server at an address gets no variables: give it a header.")
    elif not (connection.words and connection.words[0]):
        raise Refused("Give the server's address, or its command after `--`.")
    elif connection.headers:
        raise Refused("A command gets no headers: give it --env or --secret.")
    for name, value in connection.headers.items():
        if not re.fullmatch(r"[\w-]+", name, re.ASCII) or not re.fullmatch(r"[ -~]+", value):
            raise Refused("Write a header as `Name: value`, on one line and in Latin letters.")
    if not all(re.fullmatch(r"[A-Za-z_]\w*", name) for name in connection.env):
        raise Refused("Write a variable as NAME=VALUE.")
