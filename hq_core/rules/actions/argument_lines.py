"""An action's arguments as the owner reads them. None is shortened: what is shown is what runs."""

import json
from collections.abc import Mapping

from hq_core.base.plain_text import printable
from hq_core.base.storage.database import Tx
from hq_core.records.chat.language import phrase

# Every line of a long text starts with this, so none can pass for a line of HQ's.
MARGIN = "│ "
# These name people only in a letter. Elsewhere they may be the ends of a range.
ADDRESSEES = ("to", "from")


def argument_lines(tx: Tx, arguments: Mapping[str, object]) -> list[str]:
    return [
        printable(f"{_label(tx, name, value)}:{_value(tx, value)}")
        for name, value in arguments.items()
    ]


def _label(tx: Tx, name: str, value: object) -> str:
    if not name.isidentifier():
        return json.dumps(name, ensure_ascii=False)
    if name in ADDRESSEES and "@" not in str(value):
        return name
    return phrase(tx, "argument-name", name=name)


def _value(tx: Tx, value: object) -> str:
    """Text that holds invisible characters is written as JSON, which spells them out."""
    if not (isinstance(value, str) and value.replace("\n", "").isprintable()):
        return f" {json.dumps(value, ensure_ascii=False)}"
    if "\n" in value:
        return "".join(f"\n{MARGIN}{line}" for line in value.split("\n"))
    return f" {phrase(tx, 'quote-open')}{value}{phrase(tx, 'quote-close')}"
