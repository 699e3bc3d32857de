"""An edit runs a command only if it changes the text."""

import json

import psycopg

from hq_core.base.storage.migrate import FOLDER


def texts(bot):
    bot.settle()
    return [message.text for message in bot.scene.messages()]


def test_an_unchanged_edit_runs_nothing_again(bot, chat):
    pause, mistyped = chat.say("/pause"), chat.say("/bord")
    chat.say("/resume")
    before = texts(bot)
    chat.edit(pause), chat.edit(mistyped)
    assert texts(bot) == before and len(before) == 3


def test_a_corrected_command_runs_once_also_from_a_backlog(stopped_bot, chat):
    mistyped = chat.say("/paus")
    chat.edit(mistyped, text="/pause"), chat.edit(mistyped, text="/pause")
    hint, paused = texts(stopped_bot.start())
    assert "/pause" in hint and paused.startswith("Paused.")


def test_commands_from_before_the_upgrade_are_known_by_their_ids(databases, chat):
    reply = chat.message("/stop\0", reply_to_message=chat.message("earlier"))
    raws = [{"message": reply}, {"edited_message": reply}, {"callback_query": {"message": reply}}]
    first, second = (path.read_text() for path in sorted(FOLDER.glob("versions/000[12]*.sql")))
    with psycopg.connect(databases.fresh("template0")) as old:
        old.execute(first)
        for raw in map(json.dumps, raws):
            old.execute("INSERT INTO updates (digest, raw, at) VALUES (%s, %s, now())", (raw, raw))
        old.execute(second)
        ids = old.execute("SELECT message_id FROM updates ORDER BY id").fetchall()
    assert ids == [(reply["message_id"],), (reply["message_id"],), (None,)]
