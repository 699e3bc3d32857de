import time

import pytest

from bot.telegram.entities import pieces_of
from hq_core.base.storage.blobs import store_blob
from hq_core.model.chat import Form, Message
from hq_core.records.chat.outbox import edit, find_message, say
from hq_core.records.chat.settings import change_setting
from tests.host.processes import until
from tests.standins.telegram import ApiError


def tell(scene, *texts, **options):
    with scene.db.write() as tx:
        return [say(tx, text, **options) for text in texts]


def send_file(scene, name, content, form=Form.DOCUMENT):
    with scene.db.write() as tx:
        say(tx, name, form=form, file_name=name, blob=store_blob(tx, content))


def texts(chat, count):
    until(lambda: len(chat.sent) >= count)
    return [sent.text for sent in chat.sent]


def test_429_5xx_and_a_block_lose_nothing_and_keep_the_order(bot, chat, scene):
    chat.fail("sendMessage", 429, retry_after=1)
    chat.fail("sendMessage", 502)
    chat.fail("sendMessage", 403, "Forbidden: bot was blocked by the user")
    began = time.monotonic()
    tell(scene, "<b>one</b> *1*", "two")
    assert texts(chat, 2) == ["<b>one</b> *1*", "two"]
    assert chat.sent[0].at - began >= 1


def test_a_refused_message_holds_up_no_other(bot, chat, scene):
    codes = {"refused": 400, "breaks": 500}

    def refuses(method, fields):
        code = 400 if method == "sendPhoto" else codes.get(fields.get("text"))
        return code and ApiError(code, "No")

    chat.refuses = refuses
    tell(scene, "refused", "breaks", "fine")
    assert texts(chat, 1) == ["fine"]
    send_file(scene, "tall.png", b"png", Form.PHOTO)
    send_file(scene, "empty.csv", b"")
    assert bot.shown("tall.png").method == "sendDocument"
    bot.shown("would not take empty.csv")


def test_a_long_answer_is_split_or_a_file_and_a_short_file_is_shown(bot, chat, scene):
    lines = [f"{number} " + "😬" * 40 for number in range(80)]
    (split, _) = tell(scene, "\n".join(lines), "word " * 5000, form=Form.MARKDOWN)
    assert "\n".join(texts(chat, 3)[:2]).split() == " ".join(lines).split()
    assert [sent.loud for sent in chat.sent] == [True, False, True]
    assert chat.sent[2].content == b"word " * 5000
    with scene.db.read() as tx:
        assert find_message(tx, chat.sent[0].id).id == split.id
    send_file(scene, "letter.md", "\ufeffDear **Bob**".encode())
    assert texts(chat, 5)[3:] == ["Dear Bob", "letter.md"]


def test_a_file_follows_the_text_that_it_belongs_to(bot, chat, scene):
    chat.fail("sendMessage", 502)
    with scene.on(scene.say()) as (tx, task):
        say(tx, "It is done.", task)
        say(tx, "a.csv", task, form=Form.DOCUMENT, file_name="a.csv", blob=store_blob(tx, b"1"))
    assert texts(chat, 2) == ["It is done.", "a.csv"]


def test_a_button_follows_the_files_that_it_asks_about(bot, chat, scene):
    chat.fail("sendDocument", 502)
    with scene.on(scene.say()) as (tx, task):
        say(tx, "a.csv", task, form=Form.DOCUMENT, file_name="a.csv", blob=store_blob(tx, b"1"))
        say(tx, "Send it?", task, buttons=[("Run it", "token:0")])
    assert texts(chat, 2) == ["a.csv", "Send it?"]


def test_a_button_does_not_wait_for_the_pace(bot, chat, scene):
    tell(scene, *map(str, range(90)))
    texts(chat, 20)
    tell(scene, "ready", buttons=[("Merge", "token:0")])
    bot.shown("ready")
    assert len(chat.sent) < 60


def test_a_deleted_message_comes_again_only_if_it_has_buttons(bot, chat, scene):
    told = tell(scene, "plain", "asks")
    until(lambda: bot.count(Message, Message.sent_version == 1) == 2)
    chat.sent.clear()
    with scene.db.write() as tx:
        edit(tx, tx.get(Message, told[0].id), "plain again")
        edit(tx, tx.get(Message, told[1].id), "asks again", [("Yes", "token:0")])
    assert texts(chat, 1) == ["asks again"]


def test_in_quiet_hours_a_message_comes_at_once_without_sound(bot, chat, scene):
    for hours, is_loud in (("22-9:30", False), ("10:00-12:00", True)):
        with scene.db.write() as tx:
            change_setting(tx, "zone", "UTC")
            change_setting(tx, "quiet", hours)
        tell(scene, hours)
        assert bot.shown(hours).loud is is_loud


@pytest.mark.parametrize(
    "text", ["List<int> and <script>", "<div>\nkept\n</div>", "$5 or $10", "2*3*4", "a || b || c"]
)
def test_markdown_loses_no_text(text):
    assert [piece.text for piece in pieces_of(text, is_markdown=True)] == [text]


def test_markdown_becomes_entities_and_code_stays_as_it_is():
    (piece,) = pieces_of("ё **b** `a<b || $c` [x](a.md)\n```\n<i>\n```", is_markdown=True)
    assert piece.text.split() == ["ё", "b", "a<b", "||", "$c", "x", "<i>"]
    assert [entity.type for entity in piece.entities] == ["bold", "code", "pre"]
