from bot.commands import command
from hq_core.base.storage.database import Tx
from hq_core.records.chat.language import phrase
from hq_core.records.chat.settings import change_setting, current_settings


@command("settings", "menu-settings")
def settings(tx: Tx, argument: str) -> str:
    if argument:
        name, _, value = " ".join(argument.split()).partition(" ")
        change_setting(tx, name, value)
    shown = phrase(tx, "settings", **current_settings(tx))
    return shown if argument else f"{shown}\n\n{phrase(tx, 'settings-how')}"
