"""Calling a skill from the chat, as `/name`."""

from hq_core.storage.database import Tx


def called_skill(tx: Tx, name: str) -> bool:
    return False
