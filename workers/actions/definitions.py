"""From what the owner typed to a definition."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.storage.named_secrets import secret_name
from hq_core.records.actions.definition import POSTGRES, Definition
from workers.actions.secrets import SHORTEST_PIECE, known_secrets


def definition_from(
    settings: Settings,
    command: Sequence[str],
    about: str,
    arguments: Sequence[str],
    secrets: Sequence[str],
    seconds: int,
    check: str = "",
    target: str = "",
    way_back: str = "",
    *,
    in_commit: bool = False,
) -> Definition:
    """`command` is its words, or one line to be split into them."""
    words = _split(command[0]) if len(command) == 1 else list(command)
    pairs = (each.partition(":")[::2] for each in secrets)
    definition = Definition(
        words=_anchored(words, in_commit),
        check=_anchored(_split(check), in_commit),
        arguments=dict(each.partition("=")[::2] for each in arguments),
        secrets={secret_name(to or name): secret_name(name) for name, to in pairs},
        about=about,
        target=target,
        way_back=way_back,
        seconds=seconds,
    )
    refuse_secret_values(settings, *command, check, about, way_back, target, *arguments)
    return definition


def refuse_secret_values(settings: Settings, *texts: str) -> None:
    typed = "\n".join(texts)
    for name, value in known_secrets(settings).items():
        if len(value) >= SHORTEST_PIECE and value in typed:
            raise Refused(f"That holds the value of {name}: leave it out, and add --secret {name}.")


def query_definition(
    secret: str,
    command: Sequence[str],
    about: str,
    arguments: Sequence[str],
    secrets: Sequence[str],
    seconds: int,
) -> Definition:
    if command or arguments or secrets:
        raise Refused("--postgres takes the place of a command, --arg and --secret: give only it.")
    return Definition(
        words=(POSTGRES, "--", "{query}"),
        about=f"One read-only PostgreSQL query, as CSV. {about}".strip(),
        arguments={"query": ".+"},
        secrets={"DATABASE_URL": secret_name(secret)},
        seconds=seconds,
    )


def _split(line: str) -> list[str]:
    if os.path.isfile(line):  # noqa: PTH113 (pathlib raises when the line is long)
        return [line]
    try:
        return shlex.split(line)
    except ValueError as fault:
        raise Refused(f"The command cannot be read ({fault}): check its quotes.") from None


def _anchored(words: Sequence[str], in_commit: bool) -> tuple[str, ...]:
    """Gives `./script` its full path, as the command will not run in the current folder."""

    def is_script(place: int, word: str) -> bool:
        is_path = word.startswith(("./", "../")) or (place == 0 and "/" in word)
        return not in_commit and is_path and "{" not in word

    return tuple(
        str(Path(word).absolute()) if is_script(place, word) else word
        for place, word in enumerate(words)
    )
