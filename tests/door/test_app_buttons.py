"""The buttons that open the dashboard inside Telegram."""

from hq_core.base.storage import preferences
from tests.host.processes import until
from tests.standins.telegram import OWNER

PUBLIC = "https://hq.example.org"


def menus(chat):
    return [fields for method, fields in chat.calls if method == "setChatMenuButton"]


def apps(sent):
    rows = sent.fields["reply_markup"]["inline_keyboard"]
    return [key["web_app"]["url"] for row in rows for key in row if "web_app" in key]


def test_they_come_and_go_with_the_public_address(stopped_bot, chat, scene):
    def is_noted():
        with scene.db.read() as tx:
            return preferences.MENU_BUTTON.get(tx)

    scene.accepted()
    bot = stopped_bot.start(public_url=PUBLIC)
    line = bot.shown("1 check passed")
    assert apps(line) == [f"{PUBLIC}/telegram?task=T1"]
    assert list(line.buttons) == ["Merge", "Details", "Ask for changes"]
    until(is_noted)
    (menu,) = menus(chat)
    assert (menu["chat_id"], menu["menu_button"]["web_app"]) == (
        str(OWNER),
        {"url": f"{PUBLIC}/telegram"},
    )
    bot.close()
    name = scene.accepted()
    bot.start()
    assert until(lambda: menus(chat)[1:])[0]["menu_button"] == {"type": "default"}
    assert apps(bot.shown(f"{name} Accept card payments · shop")) == []
