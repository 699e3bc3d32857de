"""Each way of saying something, from the update to what the producer is given."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

from hq_core.base.storage.blobs import load_blob
from hq_core.model.inbox import Attachment, Fetch
from hq_core.model.tasks import Task
from hq_core.rules.inbox.attachments import safe_name
from hq_core.rules.team.tacts import NEEDS_DECISION
from tests.host.processes import until

FROM_BOB = {"type": "user", "date": 0, "sender_user": {"id": 9, "first_name": "Bob"}}
NOON = 1_900_000_000


def files_of(bot, name="T1"):
    bot.settle()
    until(lambda: not bot.count(Attachment, Attachment.stage == Fetch.DOWNLOADING))
    files = bot.told(name).files
    with bot.scene.db.read() as tx:
        return {name: load_blob(tx, blob) for name, blob in files.items()}


def test_links_rich_messages_and_quotes(bot, chat):
    link = {"type": "text_link", "offset": 7, "length": 4, "url": "https://example.com/a"}
    chat.say("😬 see this page", entities=[link])
    deep = "deep"
    for style in ("bold", "italic", "underline", "spoiler", "marked", "code"):
        deep = {"type": style, "text": [deep]}
    item = {"label": "1.", "blocks": [{"type": "paragraph", "text": ["go ", deep]}]}
    blocks = [
        {"type": "heading", "size": 1, "text": {"type": "url", "text": "Plan", "url": "https://p"}},
        {"type": "list", "items": [item]},
        {"type": "table", "cells": [[{"text": "a"}, {"text": "b"}]]},
        {"type": "not_invented_yet", "text": "kept"},
        {"type": "photo", "photo": [chat.upload(b"inline")], "caption": {"text": "shot"}},
    ]
    chat.say(rich_message={"blocks": blocks})
    quote = {"text": "refund me", "position": 0}
    chat.say("/settings zone Asia/Tokyo")
    bot.settle()
    chat.say("answer him", quote=quote, external_reply={"origin": FROM_BOB})
    assert bot.parts("T1") == [("words", "😬 see this (https://example.com/a) page")]
    assert bot.parts("T2")[0] == ("words", "Plan (https://p)\n1. go deep\na | b\nkept\nshot")
    assert files_of(bot, "T2") == {"photo.jpg": b"inline"}
    quoted, own = bot.told("T3").parts
    assert (quoted.text, quoted.is_owners) == ("Bob, 1970-01-01 09:00 JST: refund me", False)
    assert own.is_owners


def test_things_that_are_not_text_are_described(bot, chat):
    place = {"latitude": 52.5, "longitude": 13.4}
    kinds = {
        "52.5": {"location": place},
        "Cafe": {"venue": {"location": place, "title": "Cafe", "address": "x"}, "location": place},
        "+4912": {"contact": {"phone_number": "+4912", "first_name": "Bob"}},
        "Синий": {"poll": {"id": "1", "question": "Цвет?", "options": [{"text": "Синий"}]}},
        "👍": {"sticker": {"file_id": "s", "file_unique_id": "s", "emoji": "👍"}},
        "Buy": {"checklist": {"title": "List", "tasks": [{"id": 1, "text": "Buy"}]}},
    }
    chat.say(pinned_message=chat.message("a pin asks for nothing"))
    for fields in kinds.values():
        chat.say(**fields)
    for task, fact in zip(bot.tasks(), kinds, strict=True):
        ((kind, text),) = bot.parts(task.name)
        assert kind == "shared" and fact in text


def test_files_reach_the_producer_and_one_that_cannot_keeps_its_caption(bot, chat, scene):
    sizes = [chat.upload(b"small", width=9, height=9), chat.upload(b"big", width=90, height=90)]
    chat.say(photo=sizes, caption="this screen")
    chat.say(document=chat.upload(b"rows", file_name="../../etc/отчёт.csv"))
    chat.say(video=chat.upload(b"film"))
    chat.say(video=chat.upload(b"", file_size=21 * 2**20), caption="it crashes here")
    assert files_of(bot, "T1") == {"photo.jpg": b"big"}
    assert files_of(bot, "T2") == {"отчёт.csv": b"rows"}
    assert files_of(bot, "T3") == {"video.mp4": b"film"}
    caption, note = bot.parts("T4")
    assert caption == ("words", "it crashes here") and "20 MB" in note[1]
    bot.shown("T4 is filed without video.mp4")
    assert scene.tact()[1] == ["T1", "T2", "T3", "T4"]


def test_an_album_that_cannot_be_fetched_makes_one_sound(bot, chat):
    for _ in range(3):
        chat.say(video=chat.upload(b"", file_size=21 * 2**20), media_group_id="album")
    until(lambda: len(chat.sent) == 3)
    assert [sent.loud for sent in chat.sent] == [True, False, False]


@pytest.mark.parametrize("batch", [1, 3, 100])
def test_an_album_a_paste_and_forwards_are_each_one_task(
    stopped_bot, chat, scene, batch, monkeypatch
):
    for module in ("updates", "intake"):
        monkeypatch.setattr(f"bot.incoming.{module}.BATCH", batch)
    for number in range(2):
        photo = [chat.upload(bytes([number]))]
        chat.say(photo=photo, media_group_id="album", date=NOON + 2 * number)
    paste = ["x" * 3900, "/help " + "y" * 3000, "/help me"]
    for part in paste:
        chat.say(part, date=NOON + 10)
    chat.say("what does he want?", date=NOON + 20)
    chat.say("/cancel T1", forward_origin=FROM_BOB, date=NOON + 20)
    chat.say("now", forward_origin=FROM_BOB, date=NOON + 21)
    chat.say("another request", date=NOON + 21)
    chat.say("a later forward", forward_origin=FROM_BOB, date=NOON + 30)
    chat.say("its comment", date=NOON + 31)
    bot = stopped_bot.start()
    assert sorted(files_of(bot).values()) == [b"\0", b"\1"]
    assert [text for _, text in bot.parts("T2")] == paste
    told = [(part.text, part.is_owners) for part in bot.told("T3").parts]
    assert told == [("what does he want?", True), ("/cancel T1", False), ("now", False)]
    assert bot.parts("T5") == [("forward", "a later forward"), ("words", "its comment")]
    tact, handed = scene.tact()
    assert handed == ["T2", "T4", "T5"], "an album or a forward waits a second for more"
    scene.wait(seconds=1)
    with scene.as_run(tact) as (tx, _):
        assert len(tx.scalars(select(Task).where(NEEDS_DECISION), tx.at).all()) == 5


@given(st.text("./\\-\0\n aя😬\u202e", max_size=200))
def test_a_file_name_cannot_leave_its_folder(name):
    safe = safe_name(name)
    assert safe and safe[0] not in ".-" and not set(safe) & set("/\\\0\n")
    assert len(safe.encode()) <= 120


@pytest.mark.parametrize("name", ["..", "", "a/"])
def test_a_name_with_nothing_in_it_becomes_one(name):
    assert safe_name(name) == "file"
