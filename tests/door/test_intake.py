import asyncio
import time
from datetime import timedelta

import pytest
from sqlalchemy import event

from bot.incoming.admission import store_updates
from bot.incoming.secret_messages import SecretFilter
from bot.incoming.updates import handle_stored
from bot.main import serve
from hq_core.base.errors import HQError, Unavailable
from hq_core.base.settings import Settings
from hq_core.base.storage.tables import Preference
from hq_core.model.chat import Message
from hq_core.model.inbox import Update
from hq_core.records.chat.owner import paired_owner, pairing_code
from tests.door.test_kinds import FROM_BOB
from tests.host.processes import until
from tests.standins.telegram import OWNER, TOKEN

WORDS = "оплата  не проходит 😬\n<b>now</b> & *today*"


def test_words_are_filed_unchanged_and_once_though_delivered_twice(bot, chat):
    said = chat.say(WORDS)
    until(lambda: said["message_id"] in chat.receipts)
    bot.settle()
    chat.update_id -= 1
    chat.deliver(message=said)
    assert len(bot.tasks()) == 1
    assert bot.parts() == [("words", WORDS)]
    assert chat.sent == []


def test_an_update_id_that_starts_again_loses_nothing(bot, chat):
    chat.say("first")
    bot.settle()
    chat.update_id = 3
    chat.say("second")
    chat.say("half a pair \ud83d and a NUL \x00")
    assert [task.title for task in bot.tasks()][:2] == ["first", "second"]
    assert bot.parts("T3") == [("words", "half a pair \ufffd and a NUL \ufffd")]


def test_nothing_is_confirmed_until_it_is_committed(bot, chat, monkeypatch):
    tries = []

    def away(*_):
        tries.append(1)
        raise Unavailable("Postgres is away.")

    with monkeypatch.context() as patch:
        patch.setattr("bot.incoming.intake.handle_stored", away)
        chat.fail("getUpdates", 502)
        chat.say(WORDS)
        until(lambda: len(tries) >= 2)
        assert chat.unconfirmed and not chat.receipts
    assert bot.parts() == [("words", WORDS)]


def test_an_update_that_cannot_be_read_is_kept_and_holds_up_no_other(bot, chat):
    chat.say(photo=[{"no": "id"}])
    chat.deliver(new_kind={"from": {"id": OWNER}})
    chat.say("next")
    assert [task.title for task in bot.tasks()] == ["next"]
    assert bot.count(Update) == 3
    bot.shown("could not handle")


def test_strangers_and_groups_leave_no_trace(bot, chat, scene):
    scene.accepted()
    line = bot.shown("1 check passed")
    chat.say("deploy", user=666)
    chat.say("/help", chat={"id": -5, "type": "group"})
    chat.tap(line, "Merge", user=666)
    assert len(bot.tasks()) == 1
    assert bot.count(Update) == 0
    assert "asked to merge" not in scene.history("T1")
    chat.tap(line, "Merge")
    assert until(lambda: chat.toasts) == ["Merging…"]


def test_the_pairing_link_works_once_and_expires(stopped_bot, chat, scene):
    with scene.db.write() as tx:
        expired = pairing_code(tx)
    scene.now += timedelta(hours=2)
    bot = stopped_bot.start(owner_id=None)
    chat.say(f"/start {expired}", user=666)
    bot.settle()
    with scene.db.write() as tx:
        code = pairing_code(tx)
    chat.say(f"/start {code}")
    chat.say(f"/start {code}", user=666)
    bot.shown("shop is ready for work")
    chat.say("Lisbon")
    bot.shown("Europe/Lisbon")
    assert bot.tasks() == []
    with scene.db.read() as tx:
        assert paired_owner(tx) == OWNER


def test_a_backlog_stays_separate_requests_and_gets_few_messages(stopped_bot, chat):
    for number in range(250):
        last = chat.say(f"request {number}")
    bot = stopped_bot.start()
    assert [task.title for task in bot.tasks()] == [f"request {n}" for n in range(250)]
    until(lambda: last["message_id"] in chat.receipts)
    assert len(chat.receipts) < 100
    assert bot.count(Message) == 0
    assert bot.parts("T150") == [("words", "request 149")]
    assert bot.scene.history("T150") == bot.scene.history("T1")


def test_a_batch_of_forwards_and_photos_takes_a_few_statements(chat, scene):
    for n in range(50):
        chat.say(f"news {n}", forward_origin=FROM_BOB, date=40 * n)
        chat.say(photo=[chat.upload(b"")], date=40 * n + 20)
    statements = []
    event.listen(scene.db.engine, "before_execute", lambda *each: statements.append(each))
    with scene.db.write() as tx:
        secrets = SecretFilter(tx, scene.settings, chat.unconfirmed)
        store_updates(tx, chat.unconfirmed, OWNER, secrets)
        assert len(handle_stored(tx).receipts) == 100
    assert len(statements) < 30
    assert scene.task("T100").title == "photo.jpg"
    assert scene.tact() == (None, []), "each waits for its file, or for a comment"


def test_a_second_reader_is_reported_with_sound(stopped_bot, chat):
    chat.fail("getUpdates", 409, "Conflict: can't use getUpdates method while webhook is active")
    assert stopped_bot.start().shown("has a webhook").loud


def test_after_over_a_day_away_the_period_that_may_be_lost_is_named(bot, chat, scene):
    chat.say("/settings zone UTC")
    bot.shown("UTC")
    until(lambda: bot.count(Preference, Preference.name == "listened_at"))
    bot.close()
    scene.now += timedelta(hours=30)
    bot.start().shown("between 2030-03-04 09:00 and 2030-03-04 15:00")


@pytest.mark.parametrize(
    ("token", "path", "named"),
    [("1:wrong", "", "TOKEN"), ("no token", "", "TOKEN"), (TOKEN, "/elsewhere", "API")],
)
def test_a_bad_start_is_one_sentence(chat, tmp_path, token, path, named):
    settings = Settings(home=tmp_path, telegram_token=token, telegram_api=chat.url + path)
    with pytest.raises(HQError, match=f"HQ_TELEGRAM_{named}") as raised:
        asyncio.run(serve(settings, time.time))
    assert TOKEN not in str(raised.value)
