"""A source text's colours, as classes of review.css."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import PurePosixPath

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, Generic, Keyword, Name, Number, Operator, String, _TokenType

Pieces = list[tuple[str, str]]  # a class, or none, and its text

LONGEST_LINE = 500  # Some lexers take very long on minified text.
_CLASSES = (
    (Comment.Preproc, "k"), (Comment, "c"), (Keyword, "k"), (Operator.Word, "k"), (String, "s"),
    (Number, "n"), (Name.Builtin, "n"), (Name.Function, "f"), (Name.Class, "f"), (Name.Tag, "f"),
    (Name.Decorator, "f"), (Generic.Heading, "f"), (Generic.Subheading, "f"),
)  # fmt: skip


def coloured(path: str, lines: Sequence[str]) -> list[Pieces]:
    file, source = PurePosixPath(path), "".join(f"{line}\n" for line in lines)
    lexer = _lexer(f"file{file.suffix}" if file.suffix else file.name)
    if lexer is None or any(len(line) > LONGEST_LINE for line in lines):
        return plain(lines)
    alike = groupby(lexer.get_tokens_unprocessed(source), lambda token: _class(token[1]))
    tokens = [(name, "".join([text for _, _, text in run])) for name, run in alike]
    # What the owner reads must be the change, whatever a lexer drops or adds.
    if "".join(text for _, text in tokens) != source:
        return plain(lines)
    found: list[Pieces] = [[]]
    for name, text in tokens:
        first, *others = text.split("\n")
        found[-1].append((name, first))
        found += [[(name, other)] for other in others]
    return found[:-1]


def plain(lines: Sequence[str]) -> list[Pieces]:
    return [[("", line)] for line in lines]


@lru_cache(maxsize=256)
def _lexer(name: str) -> Lexer | None:
    kind = find_lexer_class_for_filename(name)
    return kind() if kind else None


@lru_cache(maxsize=256)
def _class(kind: _TokenType) -> str:
    return next((name for family, name in _CLASSES if kind in family), "")
