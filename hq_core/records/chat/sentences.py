"""Recognising a sentence of HQ's own, so that the owner can read it in their language.

Errors, causes and history are written and stored in English, as the terminal and the agents read
them too. `phrases/en/translated/` lists those sentences, with a variable for each part that varies.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fluent.syntax.ast import Pattern

ANY_TEXT = "…"
# Any other variable stands for any text. These keep a short sentence from matching a person's.
SHAPES = {
    "task": r"T\d+",
    "operation": r"OP-\d+",
    "reason": r"(?!OP-).*?",  # or a row of operations would nest too deeply
    "packet": r"CP-\d+",
    "count": r"\d{1,9}",
    "day": r"\d{4}-\d\d-\d\d",
    "time": r"\d\d:\d\d",
    **dict.fromkeys(("name", "goal", "who", "kind", "stage", "state"), r"\S+"),
}


@dataclass(frozen=True)
class Sentence:
    """`words` are its fixed parts, and one of `variables` stands between each two of them."""

    file: str
    key: str
    words: Sequence[str]
    variables: Sequence[str]

    def values_in(self, text: str) -> dict[str, str] | None:
        if not all(words in text for words in self.words):
            return None
        found = self._pattern.fullmatch(text)
        return dict(zip(self.variables, found.groups(), strict=True)) if found else None

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """Each variable takes its first fit and keeps it, so no text makes the match slow."""
        steps = [
            f"({SHAPES.get(name, '.*?')}){re.escape(words)}"
            for name, words in zip(self.variables, self.words[1:], strict=True)
        ]
        kept = "".join(f"(?>{step})" for step in steps[:-1])
        return re.compile(re.escape(self.words[0]) + kept + "".join(steps[-1:]))


@cache
def sentences_in(folder: Path, files: tuple[str, ...]) -> list[Sentence]:
    """Those with the most fixed text come first, as they are the most exact."""
    found = [sentence for file in files for sentence in _read(folder, file)]
    return sorted(found, key=lambda sentence: -len("".join(sentence.words)))


def _read(folder: Path, file: str) -> Iterator[Sentence]:
    """A message's attributes are other wordings of it."""
    from fluent.syntax import ast, parse

    for entry in parse((folder / file).read_text("utf-8"), with_spans=False).body:
        if isinstance(entry, ast.Message) and entry.value:
            for wording in (entry.value, *(each.value for each in entry.attributes)):
                yield Sentence(file, entry.id.name, *_split(wording))


def _split(wording: "Pattern") -> tuple[list[str], list[str]]:
    from fluent.syntax import ast

    words, variables = [""], []
    for element in wording.elements:
        if isinstance(element, ast.TextElement):
            words[-1:] = element.value.split(ANY_TEXT)
            variables += [ANY_TEXT] * element.value.count(ANY_TEXT)
        elif isinstance(element.expression, ast.VariableReference):
            words.append("")
            variables.append(element.expression.id.name)
    return words, variables
