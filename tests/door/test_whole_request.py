"""What the owner sees and hears from a request to its end, with real agents and a real bot."""

from contextlib import closing

import pytest

from hq_core.records.chat.settings import change_setting
from tests.door.conftest import RunningBot
from tests.host.processes import until
from tests.standins.model import agreeable_producer, bash, hq, specify


@pytest.fixture
def bot(chat, crew):
    with crew.db.write() as tx:
        change_setting(tx, "digest", "off")  # the clock is the real one
    with closing(RunningBot(chat, crew)) as made:
        yield made.start()


def test_a_change_is_two_messages_and_one_sound(bot, chat):
    said = chat.say("card payments fail")
    line = bot.shown("1 check passed")
    card = bot.shown("T1 Accept card payments\n")
    chat.tap(line, "Merge")
    until(lambda: line.text.startswith("Merged") and "\ndone" in card.text and chat.receipts)
    assert list(chat.receipts) == [said["message_id"]]
    assert {sent.id: sent.loud for sent in chat.sent} == {card.id: False, line.id: True}


def test_warmer_please_reopens_a_letter_with_its_files(bot, chat, crew):
    letter = {"title": "A letter to Bob", "role": "writer", "surface": None}

    def producer(talk):
        if ("T1", "inbox") in talk.items:
            yield specify("T1", **letter)
        elif ("T2", "inbox") in talk.items:
            yield hq("fold", task="T2", into="T1")
            yield specify("T1", **letter, outcome="It is warm.")
        else:
            yield from agreeable_producer(talk)

    def writer(talk):
        bot.shown("T1 A letter to Bob\n")  # work that is over in a moment gets no card
        yield bash(
            "if [ -f letter.md ]; then echo Hugs. >> letter.md; else echo Bob. > letter.md; fi"
        )
        yield hq("submit", task="T1", summary="Written.")

    crew.model.producer, crew.model.role = producer, writer
    chat.say("write to Bob")
    chat.say("warmer, please", reply_to=bot.repliable("letter.md"))
    bot.shown("Hugs.")
    files = until(lambda: (found := [s.content for s in chat.sent if s.file_name])[1:] and found)
    assert files == [b"Bob.\n", b"Bob.\nHugs.\n"]
    assert "warmer, please" in crew.model.incarnations[1].opening
    assert (crew.task("T1").round, crew.task("T2").state) == (0, "done")
    heard = [sent.text for sent in chat.sent if sent.loud]
    assert heard == ["T1 is done: A letter to Bob\n\nWritten."] * 2
    assert len(chat.sent) == 8, "a card, a note, and twice a summary, a text and a file"
