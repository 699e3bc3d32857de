"""The message after /secret is kept encrypted, and nowhere else."""

import time
from datetime import timedelta

import pytest
from sqlalchemy import select, text

from bot.incoming import intake
from hq_core.base.errors import Refused
from hq_core.base.storage.base import Base
from hq_core.base.storage.named_secrets import find_secret, in_vault
from hq_core.model.chat import Question
from hq_core.records.chat.secret_requests import GIVEN, request_secret
from tests.host.processes import until

VALUE = "swordfish-canary"


def kept(bot):
    bot.settle()
    return in_vault(bot.scene.settings)


def is_recorded(bot, value="swordfish"):
    bot.settle()
    with bot.scene.db.read() as tx:
        rows = [tx.execute(text(f'SELECT * FROM "{name}"')).all() for name in Base.metadata.tables]
    return value in str([[tuple(row) for row in table] for table in rows])


def deleted(chat, *messages):
    def ids():
        return {int(fields["message_id"]) for name, fields in chat.calls if name == "deleteMessage"}

    return until(lambda: ids() == {message["message_id"] for message in messages})


def test_the_value_is_in_no_table_even_when_it_is_edited_quoted_or_pinned(bot, chat):
    command = chat.say("/secret mail_password")
    assert "through Telegram" in bot.shown("MAIL_PASSWORD").text
    chat.say("/roles")
    typed = chat.say(f" {VALUE}\n")
    chat.edit(typed, text=f"{VALUE}!")
    chat.edit(command)
    chat.say(pinned_message=typed)
    chat.say("thanks", reply_to=typed, quote={"text": VALUE})
    chat.say("/secret")
    assert kept(bot) == {"HQ_SECRET_MAIL_PASSWORD": VALUE} and deleted(chat, typed)
    assert [task.title for task in bot.tasks()] == ["thanks"]
    assert is_recorded(bot, "thanks") and not is_recorded(bot)
    assert "MAIL_PASSWORD" in bot.shown("keeps these").text
    chat.say("/secret remove MAIL_PASSWORD")
    assert kept(bot) == {}


def test_a_backlog_that_comes_twice_or_fails_halfway_files_only_the_words(
    stopped_bot, chat, monkeypatch
):
    bot, failures = stopped_bot, [RuntimeError("crash")]

    def crashing(tx, handle=intake.handle_stored):
        if failures:
            raise failures.pop()
        return handle(tx)

    monkeypatch.setattr(intake, "handle_stored", crashing)
    chat.say("cards fail")
    chat.say("/secret ONE")
    typed = chat.say(VALUE)
    chat.say("/secret TWO")
    backlog = list(chat.unconfirmed)
    chat.fail("deleteMessage", 500)
    bot.start().settle()
    bot.close()
    chat.unconfirmed += backlog
    assert kept(bot.start()) == {"HQ_SECRET_ONE": VALUE} and not failures
    until(lambda: [name for name, _ in chat.calls].count("deleteMessage") > 1)
    assert deleted(chat, typed) and not is_recorded(bot)
    assert [task.title for task in bot.tasks()] == ["cards fail"]


def test_a_value_in_the_command_itself_is_never_stored_as_words(bot, chat):
    forms = ("/secret A {}", "/secret B={}", "/secrets C {}", "/secret {}", "/secret set D {}")
    typed = [chat.say(form.format(VALUE)) for form in forms]
    assert kept(bot) == {f"HQ_SECRET_{name}": VALUE for name in "ABC"}
    assert deleted(chat, *typed) and not is_recorded(bot) and bot.shown("Nothing was saved")
    chat.say("/secrets page is slow")
    assert len(bot.tasks()) == 1


def test_what_may_have_arrived_altered_is_refused_and_the_wait_goes_on(bot, chat):
    now = int(time.time())
    chat.say("/secret KEY")
    refused = [
        chat.say(document=chat.upload(b"x"), caption=VALUE),
        chat.say(VALUE, entities=[{"type": "bold", "offset": 2, "length": 3}]),
        chat.say(VALUE * 250, date=now + 10),
        chat.say("swordfish tail", date=now + 11),
    ]
    assert kept(bot) == {}
    code = [{"type": "code", "offset": 0, "length": 8}]
    typed = chat.say("/a**b**c", entities=code, date=now + 20)
    assert kept(bot) == {"HQ_SECRET_KEY": "/a**b**c"}
    assert deleted(chat, *refused, typed) and not is_recorded(bot) and not bot.tasks()


def time_is_up(bot, chat):
    """Returns the prompt, and a date past its five minutes."""
    chat.say("/secret TWO")
    prompt, later = bot.repliable("Send TWO"), int(time.time()) + 400
    bot.scene.now += timedelta(minutes=6)
    chat.say("/roles", date=later)
    bot.shown("time to send TWO is up")
    return prompt, later


def test_a_late_value_is_held_and_then_saved_as_last_edited(bot, chat):
    _, later = time_is_up(bot, chat)
    typed = chat.say("swordfish typo", date=later)
    chat.edit(typed, text=VALUE)
    chat.say("fix the footer", date=later + 5)
    assert [task.title for task in bot.tasks()] == ["fix the footer"] and not is_recorded(bot)
    chat.tap(bot.shown("did not send TWO"), "Yes, save the secret")
    assert deleted(chat, typed) and kept(bot) == {"HQ_SECRET_TWO": VALUE}
    assert len(bot.tasks()) == 1 and not is_recorded(bot)


def test_late_words_are_held_whole_and_filed_once_at_a_tap_from_anywhere(bot, chat, scene):
    _, later = time_is_up(bot, chat)
    parts = ["a" * 3000, "the end"]
    first, _ = typed = [chat.say(part, date=later) for part in parts]
    chat.edit(first, text="b" * 3000)
    assert not bot.tasks() and not is_recorded(bot, "the end")
    (asked,) = [message for message in scene.messages() if message.buttons]
    scene.press(asked.buttons[1][1])
    until(bot.tasks)
    assert bot.parts() == [("words", parts[0]), ("words", parts[1]), ("edit", "b" * 3000)]
    assert kept(bot) == {} and deleted(chat)
    chat.edit(typed[1], text="the very end")
    assert bot.parts()[-1] == ("edit", "the very end")


def test_a_failing_vault_keeps_only_one_late_message_from_being_filed(bot, chat, monkeypatch):
    def fail(*_):
        raise Refused("The vault has no key.")

    _, later = time_is_up(bot, chat)
    monkeypatch.setattr("bot.incoming.held_messages.store_encrypted", fail)
    chat.say(VALUE, date=later)
    chat.say("fix the footer", date=later + 5)
    assert bot.shown("vault has no key") and not is_recorded(bot) and deleted(chat)
    assert [task.title for task in bot.tasks()] == ["fix the footer"]


def test_a_late_file_that_is_called_a_secret_is_deleted_and_asked_for_again(bot, chat):
    _, later = time_is_up(bot, chat)
    typed = chat.say(document=chat.upload(b"x"), caption=VALUE, date=later)
    chat.tap(bot.shown("did not send TWO"), "Yes, save the secret")
    assert deleted(chat, typed) and bot.shown("must be plain text")
    chat.say(VALUE, date=later + 5)
    assert kept(bot) == {"HQ_SECRET_TWO": VALUE} and not bot.tasks() and not is_recorded(bot)


def test_cancel_ends_the_wait_in_time_or_late_and_a_reply_is_still_not_filed(bot, chat):
    chat.say("/secret ONE")
    chat.say("/cancel")
    chat.say("cards fail")
    prompt, later = time_is_up(bot, chat)
    chat.say("/cancel", date=later)
    chat.fail("deleteMessage", 400, "Bad Request: message can't be deleted")
    chat.say(VALUE, reply_to=prompt, date=later)
    chat.say("fix the footer", date=later + 5)
    assert [task.title for task in bot.tasks()] == ["cards fail", "fix the footer"]
    assert kept(bot) == {} and not is_recorded(bot)
    assert bot.shown("no longer waits") and bot.shown("delete it yourself")


@pytest.mark.parametrize("fails", [False, True])
def test_a_question_that_asked_for_a_secret_is_tapped_once_it_is_kept(
    bot, chat, scene, monkeypatch, fails
):
    taps = []

    def choose(tx, question, key):
        taps.append((question.id, key))
        assert not fails

    monkeypatch.setattr("hq_core.wiring.typed_secrets.choose", choose)
    scene.accepted()
    with scene.db.write() as tx:
        question = tx.scalars(select(Question)).one()
        request_secret(tx, "HQ_FORGE_TOKEN_GIT_TEST", "the token", question)
    chat.say(VALUE)
    bot.settle()
    assert taps == [(question.id, GIVEN)]
    assert find_secret(scene.settings, "HQ_FORGE_TOKEN_GIT_TEST") == VALUE
