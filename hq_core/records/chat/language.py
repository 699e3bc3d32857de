"""The owner's phrases, from the Fluent files in `phrases/`."""

import re
import threading
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hq_core.base.limits import TOOL_ARGUMENT_CHARACTERS
from hq_core.base.plain_text import clipped, one_line, printable
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.records.chat.sentences import sentences_in

if TYPE_CHECKING:
    from fluent.runtime import FluentLocalization

PHRASES = Path(__file__).parent / "phrases"
LANGUAGES = ("en", "ru")
OWN_SENTENCES = tuple(
    f"translated/{name}.ftl" for name in ("causes", "history", "lenses", "refusals")
)
OUTSIDE_SENTENCES = ("translated/outside.ftl",)
VALUE_CHARACTERS = 600
# Fluent fails on a value of over 2,500 characters, so a question is put in afterwards.
FLUENT_CHARACTERS = 1_200
_QUESTION = "\0"
# Fluent loads a file through a generator, which fails if a second thread enters it.
_ONE_THREAD = threading.RLock()


def language(tx: Tx) -> str:
    code = preferences.LANGUAGE.get(tx) or preferences.CLIENT_LANGUAGE.get(tx)
    return code if code in LANGUAGES else "en"


def phrase(tx: Tx, key: str, **values: str | int) -> str:
    return phrase_in(language(tx), key, **values)


def phrase_in(code: str, key: str, /, **values: str | int) -> str:
    """Each value becomes part of one line, so a title cannot add lines of its own.

    A `reason` is a sentence of HQ's own, and `said` is another program's. Both are translated.
    Only a `question` is kept as it was written, as it may be a plan to approve.
    """
    question = printable(clipped(str(values.get("question", "")).strip(), TOOL_ARGUMENT_CHARACTERS))
    fitted = {
        name: _fitted(code, name, value) if isinstance(value, str) else value
        for name, value in values.items()
    }
    text = _formatted(code, _files().get(key, ""), key, fitted | {"question": _QUESTION})
    return text.replace(_QUESTION, question)


def translated(tx: Tx, text: str) -> str:
    """What HQ raised or stored in English, in the owner's language. Other text stays as it is."""
    code = language(tx)
    return "\n".join(_translated(code, line, OWN_SENTENCES) for line in text.split("\n"))


def who(tx: Tx, name: str) -> str:
    """An actor as a person would name them: `coder-7` is the coder."""
    return _who(language(tx), name)


def role_in_words(tx: Tx, role: str) -> str:
    """A role that the owner has added keeps its name."""
    return _named(language(tx), "who", role)


def role_meant(tx: Tx, typed: str) -> str:
    """The name of the role that the owner called as `role_in_words` does, or by that name."""
    roles = (key.removeprefix("who-") for key in _files() if key.startswith("who-"))
    word = typed.strip().lower()
    return next((role for role in roles if role_in_words(tx, role) == word), word)


def _who(code: str, name: str) -> str:
    return _named(code, "who", re.sub(r"-[0-9]+$", "", name))


def _named(code: str, kind: str, name: str) -> str:
    return phrase_in(code, f"{kind}-{name}") if f"{kind}-{name}" in _files() else name


def _fitted(code: str, name: str, value: str) -> str:
    if name in ("reason", "said"):
        value = _part(code, name, one_line(value, FLUENT_CHARACTERS))
    return one_line(value, VALUE_CHARACTERS)


def _translated(code: str, text: str, files: tuple[str, ...]) -> str:
    if code == "en" or len(text) > FLUENT_CHARACTERS:
        return text
    for sentence in sentences_in(PHRASES / "en", files):
        if (values := sentence.values_in(text)) is not None:
            parts = {name: _part(code, name, value) for name, value in values.items()}
            return _formatted(code, sentence.file, sentence.key, parts)
    return text


def _part(code: str, name: str, value: str) -> str:
    """A variable's name says what it holds, and so how it is translated."""
    match name:
        case "reason" | "kind" | "stage":
            return _translated(code, value, OWN_SENTENCES)
        case "said":
            own = _translated(code, value, OWN_SENTENCES)
            return own if own != value else _translated(code, value, OUTSIDE_SENTENCES)
        case "who":
            return _who(code, value)
        case "state":
            return _named(code, "state", value)
    return value


def _formatted(code: str, file: str, key: str, values: Mapping[str, str | int]) -> str:
    phrases = _phrases(code, file)
    with _ONE_THREAD:
        return phrases.format_value(key, dict(values))


def _as_sentence(text: str) -> str:
    """A reason may be a clause, such as "its worker died", where a phrase needs a sentence."""
    is_clause = text and not text.endswith((".", "!", "?", "…"))
    return f"{text[0].upper()}{text[1:]}." if is_clause else text


@cache
def _files() -> dict[str, str]:
    """Maps each phrase's key to its file.

    Only the file that is needed is parsed, as parsing all of them would slow each command.
    """
    return {
        key: path.name
        for path in (PHRASES / "en").glob("*.ftl")
        for key in re.findall(r"(?m)^([\w-]+) *=", path.read_text("utf-8"))
    }


@cache
def _phrases(code: str, file: str) -> "FluentLocalization":
    from fluent.runtime import FluentLocalization, FluentResourceLoader

    loader = FluentResourceLoader(f"{PHRASES}/{{locale}}")
    functions: dict[str, Any] = {
        "SENTENCE": _as_sentence,
        "ROLE": lambda role: _named(code, "who", role),
        # The first provider's name reads as a word in English only.
        "UNLESS_MAIN": lambda provider: "" if provider == "main" else f" {provider}",
    }
    return FluentLocalization([code, "en"], [file], loader, functions=functions)
