"""Markdown with YAML front matter, as briefs, skills and Claude Code's agents are written."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any

from hq_core.base.errors import Refused
from hq_core.base.limits import FRONT_MATTER_CHARACTERS, MARKDOWN_BYTES, MIB

DEEPEST = 30

_OPENING = re.compile(r"\s*^---[ \t]*\n", re.M)
_CLOSING = re.compile(r"^---[ \t]*$", re.M)
# A key, with its value's first line and the indented lines that continue it.
_ENTRY = re.compile(r"^([\w-]+):[ \t]+(\S.*(?:\n+[ \t]+\S.*)*)", re.M)
_KEY_OR_REMARK = re.compile(r"#|([\w-]+):(?:\s|$)")
_SPEAKERS = ("user", "assistant", "context", "commentary")
_PROSE = ("description", "when_to_use", "lens", "limits", "delivery", "traces")


@dataclass(frozen=True)
class Page:
    """Every value is text, or a list or mapping of texts: `no` and `1.10` stay as written."""

    file: str
    front: dict[str, Any]
    body: str
    lines: dict[str, int] = field(default_factory=dict)  # of each key, and of `body`

    def fault(self, key: str, problem: str) -> Refused:
        return Refused(f"{self.file}, line {self.lines.get(key, 1)}: {problem}")

    def text(self, key: str) -> str:
        if not isinstance(value := self.front.get(key, ""), str):
            raise self.fault(key, f"{key} must be text: put it in quotes.")
        return value.strip()


def read_page(path: Path, shown_as: str | None = None) -> Page:
    file = shown_as or str(path)
    try:
        if not path.is_file():
            raise Refused(f"There is no file {file}: give a Markdown file.")
        if path.stat().st_size > MARKDOWN_BYTES:
            raise Refused(f"{file} is over {MARKDOWN_BYTES // MIB} MiB: shorten it.")
        return parse_page(path.read_text(encoding="utf-8-sig"), file)
    except UnicodeDecodeError as wrong:
        line = wrong.object.count(b"\n", 0, wrong.start) + 1
        raise Refused(f"{file}, line {line}: this is not UTF-8. Save it as UTF-8.") from None
    except OSError as failure:
        raise Refused(f"{file} cannot be read ({failure.strerror}): correct that.") from None


def parse_page(text: str, file: str) -> Page:
    if not (opening := _OPENING.match(text)):
        return Page(file, {}, text.strip())
    first = opening[0].count("\n") + 1
    closing = _CLOSING.search(text, opening.end(), opening.end() + FRONT_MATTER_CHARACTERS)
    if not closing:
        raise Refused(
            f"{file}, line {first - 1}: the front matter does not end within "
            f"{FRONT_MATTER_CHARACTERS:,} characters. Close it with a line of ---."
        )
    front, lines = _read_yaml(text[opening.end() : closing.start()], file, first)
    body = text[closing.end() :].lstrip()
    lines.setdefault("body", text.count("\n", 0, len(text) - len(body)) + 1)
    return Page(file, front, body.rstrip(), lines)


def _read_yaml(source: str, file: str, first: int) -> tuple[dict[str, Any], dict[str, int]]:
    import yaml

    def broken(line: int, problem: object) -> Refused:
        return Refused(
            f"{file}, line {first + line}: the front matter is broken ({problem}). "
            "Write each setting as `key: value`."
        )

    # The parser's time grows with the square of the depth.
    if max(accumulate((c in "[{") - (c in "]}") for c in source), default=0) > DEEPEST:
        raise broken(0, "it is nested too deeply")
    # YAML takes neither a tab nor a pasted no-break space for a space.
    source = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), source.replace("\xa0", " "))
    source = _ENTRY.sub(_quote_prose, "\n".join(_indent_description(source)))
    front: dict[str, Any] = {}
    lines: dict[str, int] = {}
    try:
        loader = yaml.BaseLoader(source)
        if (top := loader.get_single_node()) is None:
            return front, lines
        if not isinstance(top, yaml.MappingNode):
            raise broken(top.start_mark.line, "it has no keys")
        for key, value in top.value:
            if not isinstance(key.value, str) or key.value in front:
                raise broken(key.start_mark.line, "a key is given twice, or is not a name")
            front[key.value] = loader.construct_document(value)
            lines[key.value] = first + key.start_mark.line
    except yaml.MarkedYAMLError as wrong:
        # An unclosed quote or bracket is noticed late, and its context is where it opened.
        mark = wrong.problem_mark if "block" in (wrong.context or "") else wrong.context_mark
        mark = mark or wrong.problem_mark
        raise broken(mark.line if mark else 0, wrong.problem) from None
    except yaml.reader.ReaderError as wrong:
        raise broken(source.count("\n", 0, wrong.position), wrong.reason) from None
    except RecursionError:
        raise broken(0, "it is nested too deeply") from None
    return front, lines


def _indent_description(source: str) -> Iterator[str]:
    """An agent's description often goes on, with examples, in lines that are not indented."""
    goes_on = in_example = False
    for line in source.split("\n"):
        if key := _KEY_OR_REMARK.match(line):
            word = key[1] or ""
            goes_on &= in_example and (word in _SPEAKERS or not word.islower())
        yield f"  {line}" if goes_on and line[:1].strip() else line
        goes_on |= line.startswith("description:") and line.strip() != "description:"
        if "example>" in line:
            in_example = line.rfind("<example>") > line.rfind("</example>")


def _quote_prose(entry: re.Match[str]) -> str:
    """People write `description: Use when: ...`, which is not YAML. Claude Code takes it as text.

    In prose a `#` is text too, where YAML would silently drop the rest of the line.
    """
    import yaml

    key, value = entry.groups()
    if value[0] in "|>":
        return entry[0]
    try:
        yaml.compose(entry[0], yaml.BaseLoader)
        is_text = key in _PROSE and value[0] not in "\"'[{"
    except (yaml.YAMLError, RecursionError):
        closer = {"[": "]", "{": "}"}.get(value[0], value[0] if value[0] in "\"'" else "")
        is_text = closer in value[1:]
    if not is_text:
        return entry[0]
    text = json.dumps(" ".join(line.strip() for line in value.split("\n")), ensure_ascii=False)
    return f"{key}: {text.replace(chr(0x2028), ' ')}" + "\n" * value.count("\n")
