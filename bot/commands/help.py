from bot.commands import command, menu, refuse_argument
from hq_core.base.storage.database import Tx
from hq_core.records.chat.language import phrase
from hq_core.views.chat.welcome import welcome


@command("help", "menu-help")
def show_help(tx: Tx, argument: str) -> str:
    refuse_argument(tx, "/help", argument)
    listed = "\n".join(f"/{name} · {description}" for name, description in menu(tx).items())
    return f"{phrase(tx, 'help')}\n\n{listed}"


@command("start", None)
def start(tx: Tx, argument: str) -> str:
    """Its one word is the pairing code, which was used when the update came in."""
    refuse_argument(tx, "/start", "" if len(argument.split()) == 1 else argument)
    return welcome(tx)
