"""The owner's phrases, from the Fluent files in `phrases/`."""

import re
import threading
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from hq_core.base.limits import TOOL_ARGUMENT_CHARACTERS
from hq_core.base.plain_text import clipped, one_line, printable
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx

if TYPE_CHECKING:
    from fluent.runtime import FluentLocalization

PHRASES = Path(__file__).parent / "phrases"
LANGUAGES = ("en", "ru")
VALUE_CHARACTERS = 600
# Fluent loads a file through a generator, which fails if a second thread enters it.
_ONE_THREAD = threading.Lock()


def language(tx: Tx) -> str:
    return preferences.LANGUAGE.get(tx) or preferences.CLIENT_LANGUAGE.get(tx) or "en"


def phrase(tx: Tx, key: str, **values: str | int) -> str:
    """Each value becomes part of one line, so a title cannot add lines of its own."""
    fitted = {
        name: _fitted(name, value) if isinstance(value, str) else value
        for name, value in values.items()
    }
    phrases = _phrases(language(tx), _files().get(key, ""))
    with _ONE_THREAD:
        return phrases.format_value(key, fitted)


def _fitted(name: str, value: str) -> str:
    """Only a question is kept as it was written, as it may be a plan to approve."""
    if name == "question":
        return printable(clipped(value.strip(), TOOL_ARGUMENT_CHARACTERS))
    return one_line(value, VALUE_CHARACTERS)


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

    locales = [code if code in LANGUAGES else "en", "en"]
    return FluentLocalization(locales, [file], FluentResourceLoader(f"{PHRASES}/{{locale}}"))
