"""What the owner defines, and how arguments enter it as data. No shell is involved."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import PurePosixPath

from pydantic import BaseModel, ConfigDict

from hq_core.base.errors import Refused
from hq_core.base.limits import LOOKUP_ARGUMENT_CHARACTERS
from hq_core.base.plain_text import one_line
from hq_core.base.storage.base import storable
from hq_core.records.actions.outlets import Outlet

# This word stands in place of a program, and means HQ's own read-only Postgres client.
POSTGRES = "hq:postgres"
COMMIT, FILES = "commit", "files"

PLACEHOLDER = re.compile(r"(?<!\$)\{([a-z][a-z0-9_]*)\}")
_STANDS_ALONE = re.compile(r"([\w.-]+=|\{files\}/)?\{\w+\}")
_INTERPRETER = re.compile(r"(ba|da|z|k|fi)?sh|python[\d.]*|node|perl|ruby|php|g?awk|sed|env|sudo")
_SHELL_SYNTAX = frozenset(("|", "||", "&&", ">", ">>", "<", "2>&1"))
# Programs take these as orders: psql's `\!`, sqlite's `.shell`, curl's `@file`, any path outside.
_UNSAFE_ARGUMENT = re.compile(r"^\s*([\\@/]|\.\w)|(^|/)\.\.(/|$)")


class Definition(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    words: tuple[str, ...]
    about: str = ""
    arguments: dict[str, str] = {}  # name -> the pattern that its value must match, if any
    secrets: dict[str, str] = {}  # the variable that the command sees -> the secret's name
    check: tuple[str, ...] = ()  # must pass just before an action's effect
    target: str = ""  # what an action changes; it may hold arguments
    way_back: str = ""
    seconds: int = 60
    outlet: Outlet | None = None  # a ready-made action has this in place of words

    def uses(self, name: str) -> bool:
        return any(name in PLACEHOLDER.findall(word) for word in (*self.words, *self.check))


def validate_definition(definition: Definition) -> None:
    if not (definition.outlet or any(definition.words[:1])):
        raise Refused("The command is empty: give the program and its arguments.")
    for name, pattern in definition.arguments.items():
        if name in (COMMIT, FILES) or not PLACEHOLDER.fullmatch(f"{{{name}}}"):
            raise Refused(f"{name!r} cannot name an argument: use another word, in small letters.")
        if not (definition.outlet or definition.uses(name)):
            raise Refused(f"The command has no {{{name}}}: put it where the value belongs.")
        try:
            re.compile(pattern)
        except re.error as fault:
            raise Refused(f"The pattern of {name} is wrong ({fault}): correct it.") from None
    for words in (definition.words, definition.check):
        for place, word in enumerate(words):
            _validate_word(definition, words[:place], word)


def _validate_word(definition: Definition, before: Sequence[str], word: str) -> None:
    variables = set(re.findall(r"\$\{?(\w+)", word)) & definition.secrets.keys()
    if word in _SHELL_SYNTAX or (variables and not _is_code(before)):
        raise Refused(
            f"No shell runs the command, so {word!r} would be passed as it is: put it in a script. "
            "Secrets reach the program as environment variables."
        )
    for name in set(PLACEHOLDER.findall(word)) - {COMMIT, FILES}:
        if name not in definition.arguments:
            if word == f"{{{name}}}":
                raise Refused(f"{word} is not declared: add `--arg {name}`.")
        elif not definition.arguments[name] and (
            _is_code(before) or not _STANDS_ALONE.fullmatch(word)
        ):
            raise Refused(
                f"In {word!r}, an agent's {name} could be read as code: make {{{name}}} a word of "
                f"its own after the program or script, or limit it with `--arg '{name}=PATTERN'`."
            )


def _is_code(before: Sequence[str]) -> bool:
    """Whether the next word is a program, a script, or part of a remote shell's line."""
    programs = [PurePosixPath(word).name for word in before]
    options = len(list(takewhile(lambda word: word.startswith("-"), reversed(before))))
    nearest = programs[: len(programs) - options][-1:]
    return not nearest or "ssh" in programs or bool(_INTERPRETER.fullmatch(nearest[0]))


def validate_arguments(definition: Definition, values: Mapping[str, str]) -> None:
    if values.keys() != definition.arguments.keys():
        wanted = ", ".join(definition.arguments) or "none"
        given = one_line(", ".join(values)) or "none"
        raise Refused(f"Its arguments are: {wanted}. You gave: {given}.")
    for name, value in values.items():
        pattern = definition.arguments[name]
        if len(value) > LOOKUP_ARGUMENT_CHARACTERS or storable(value) != value:
            raise Refused(
                f"{name} must be text of at most {LOOKUP_ARGUMENT_CHARACTERS:,} characters."
            )
        if not value:
            raise Refused(f"{name} is empty: give a value.")
        if pattern and not re.fullmatch(pattern, value, re.DOTALL):
            raise Refused(f"{name} must match the pattern {pattern}: correct it.")
        if not (pattern or definition.outlet) and _UNSAFE_ARGUMENT.search(value):
            raise Refused(
                f"The program could take {name} as an order or an outside path: "
                "begin it with none of \\ @ / . and leave out `..`."
            )
        if value.startswith("-") and _could_be_option(definition, name):
            raise Refused(f"The program would take {name} as an option: begin it with no dash.")


def _could_be_option(definition: Definition, name: str) -> bool:
    return any(
        word.startswith(f"{{{name}}}")
        for words in (definition.words, definition.check)
        for word in takewhile(lambda word: word != "--", words)
    )


def fill_placeholders(word: str, values: Mapping[str, str]) -> str:
    """Fills in the arguments in one pass, so braces inside a value stay as they are."""
    return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), word)
