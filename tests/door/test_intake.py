from tests.door.conftest import until

WORDS = "оплата  не проходит 😬\n<b>now</b> & *today*"


def test_words_are_filed_unchanged_and_get_a_receipt(bot, chat):
    said = chat.say(WORDS)
    until(lambda: said["message_id"] in chat.receipts)
    assert bot.parts() == [("words", WORDS)]


def test_a_tap_on_merge_asks_for_the_merge(bot, chat, scene):
    scene.accepted()
    chat.tap(bot.shown("1 check passed"), "Merge")
    assert until(lambda: chat.toasts) == ["Merging…"]


def test_a_command_is_answered_and_not_filed(bot, chat):
    chat.say("/board")
    until(lambda: chat.sent)
    assert bot.tasks() == []
