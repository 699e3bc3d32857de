"""Telling a command from a mistyped one, and both from words that begin with a path."""

import difflib
import re

from bot.commands import Command, all_commands
from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.inbox import Kind
from hq_core.records.chat.language import phrase
from hq_core.records.inbox.incoming import Incoming
from hq_core.rules.chat.city import answers_with_city
from hq_core.rules.inbox.message_groups import SPLIT_UNITS, last_request
from hq_core.rules.skills.chat_calls import is_callable_skill

SHAPE = re.compile(r"/([\w-]{1,64})(?:@\w+)?(?:\s+(.*))?", re.DOTALL)


def command_shape(message: Incoming) -> re.Match[str] | None:
    is_short = message.kind is Kind.WORDS and len(message.text) < SPLIT_UNITS
    return SHAPE.fullmatch(message.text.strip()) if is_short and not message.files else None


def names_city(tx: Tx, message: Incoming) -> bool:
    is_typed = message.kind is Kind.WORDS and not (message.files or message.reply_to)
    return is_typed and answers_with_city(tx, message.text)


def command_in(tx: Tx, message: Incoming) -> tuple[Command, str] | None:
    """The command and its argument, or None for words. A mistyped one is refused with a hint."""
    if names_city(tx, message):
        return all_commands()["settings"], f"zone {message.text}"
    if not (typed := command_shape(message)):
        return None
    last = last_request(tx)
    if last.takes(message) and last.before and not last.before.source:  # the end of a paste
        return None
    name, argument = typed[1].lower(), typed[2] or ""
    if found := all_commands().get(name):
        return found, argument
    if is_callable_skill(tx, typed[1]):
        return None
    meant = difflib.get_close_matches(name, all_commands(), n=1, cutoff=0.7)
    if meant and len(argument.split()) <= 1:
        raise Refused(phrase(tx, "command-mistyped", name=name, meant=meant[0]))
    if not argument:
        raise Refused(phrase(tx, "command-unknown", name=name))
    return None
