"""From what the owner typed, or a file says, to a connection."""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.storage.named_secrets import secret_name
from hq_core.records.mcp.connection import REFERENCE, Connection
from workers.actions.secrets import known_secrets


def typed_connection(
    target: Sequence[str], headers: Sequence[str], env: Sequence[str], secrets: Sequence[str]
) -> Connection:
    if not all("=" in each for each in env):
        raise Refused("Write a variable as NAME=VALUE.")
    variables = dict(each.partition("=")[::2] for each in env)
    for name, variable in (each.partition(":")[::2] for each in secrets):
        variables[variable or secret_name(name)] = f"${{{secret_name(name)}}}"
    pairs = (each.partition(":")[::2] for each in headers)
    given = Connection(headers={name.strip(): v.strip() for name, v in pairs}, env=variables)
    if len(target) == 1 and re.match(r"\w+://", target[0]):
        return given.model_copy(update={"url": target[0]})
    return given.model_copy(update={"words": tuple(target)})


def settled(connection: Connection, settings: Settings, folder: Path) -> Connection:
    """Fills in what only this terminal knows: its variables, and paths relative to `folder`.

    A reference to one of the owner's secrets stays, so that a new value takes effect.
    """
    secrets = known_secrets(settings)
    variables = {name: value for name, value in os.environ.items() if not name.startswith("HQ_")}
    variables |= dict.fromkeys(("workspaceFolder", "CLAUDE_PROJECT_DIR"), str(folder))

    def filled(found: re.Match[str]) -> str:
        name, default = found.groups()
        if name in secrets:
            return f"${{{name}}}"
        if (value := variables.get(name) or default) is None:
            raise Refused(f"It needs {name}: set that with `hq secret set {name}`, and add again.")
        return value

    def fill(text: str) -> str:
        if "${input:" in text:
            raise Refused("It asks an editor for a value: write ${SECRET} in place of ${input:…}.")
        return REFERENCE.sub(filled, text)

    connection = connection.mapped(fill)
    if found := REFERENCE.search(" ".join(connection.words)):
        raise Refused(f"Anyone here can read a command line: give {found[1]} as a variable.")
    folder = folder / connection.folder
    words = tuple(_anchored(word, folder) for word in _split(connection.words, folder))
    return connection.model_copy(
        update={"words": words, "folder": connection.folder and str(folder)}
    )


def _split(words: Sequence[str], folder: Path) -> Sequence[str]:
    """A whole command may be given as one line."""
    if len(words) != 1 or os.path.exists(folder / words[0]):  # noqa: PTH110 (it may be long)
        return words
    try:
        return shlex.split(words[0])
    except ValueError as fault:
        raise Refused(f"The command cannot be read ({fault}): check its quotes.") from None


def _anchored(word: str, folder: Path) -> str:
    """Gives a path in full, as the server runs in a folder and with a home of its own."""
    if word.startswith("~/"):
        return str(Path(word).expanduser())
    is_path = re.search(r"[./]", word) and os.path.exists(folder / word)  # noqa: PTH110
    return os.path.normpath(folder / word) if is_path and not word.startswith("/") else word
