from bot.commands import command, menu
from hq_core.base.storage.database import Tx
from hq_core.records.chat.language import phrase
from hq_core.views.chat.welcome import welcome


@command("help", "menu-help")
def show_help(tx: Tx, argument: str) -> str:
    listed = "\n".join(f"/{name} · {description}" for name, description in menu(tx).items())
    return f"{phrase(tx, 'help')}\n\n{listed}"


@command("start", None)
def start(tx: Tx, argument: str) -> str:
    return welcome(tx)
