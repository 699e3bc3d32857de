"""The bot in a process of its own, against a stand-in for the Bot API, at 100,000 tasks.

A receipt is timed from the update to its reaction, as the median of seven. A backlog is 1,000
updates, timed from the bot's first poll until it has confirmed the last. No dispatcher runs.
"""

import itertools
import statistics
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import psutil
from sqlalchemy import text, update

from benchmarks.rig import fill, fresh_database, median_ms
from hq_core.base.storage.database import Database
from hq_core.model.inbox import Attachment, Fetch
from hq_core.model.team import Run
from hq_core.records.inbox.words import file_words
from hq_core.rules.goals.lifecycle import create_goal
from hq_core.views.chat.conversation import conversation_page
from tests.host.processes import until
from tests.standins.telegram import OWNER, TOKEN, Telegram

TASKS = 100_000
BACKLOG = 1_000
BOT = "import bot.main, hq_core.base.settings as s; bot.main.main(s.load_settings(), lambda: None)"
BOB = {"type": "user", "date": 0, "sender_user": {"id": 9, "first_name": "Bob"}}
TALK = """
    INSERT INTO words (task_id, text, at, kind, source, quote)
    SELECT id, title, created_at, 'words', '', '' FROM tasks;
    INSERT INTO outbox (task_id, goal_id, form, text, buttons, loud, created_at, version,
        sent_version)
    SELECT id, 1, 'text', title, '[]', true, created_at, 1, 1 FROM tasks;
    ANALYZE
"""


def backlogs(chat):
    """By name, what makes the nth update of each."""
    dates, said = itertools.count(0, 20), []

    def words(n):
        said.append(chat.say(f"request {n}", date=next(dates)))

    def photo(n):
        chat.say(photo=[chat.upload(b"%d" % n)], caption=f"screen {n}", date=next(dates))

    def forward(n):
        chat.say(f"news {n}", forward_origin=BOB, date=next(dates))

    def burst(n):
        chat.say(f"news {n}", forward_origin=BOB, date=0)

    def reply(n):
        chat.say("and the site", reply_to=said[-1], date=next(dates))

    def edit(n):
        chat.edit(said[-1], text=f"changed {n}")

    mix = [words, words, photo, forward, words, reply, words, photo, words, edit]
    return {
        "texts": words,
        "forwards": forward,
        "forwards sent at once": burst,
        "photos": photo,
        "a mix with replies and edits": lambda n: mix[n % len(mix)](n),
    }


@contextmanager
def running_bot(chat, url, home):
    given = {"HOME": home, "DATABASE_URL": url, "OWNER_ID": OWNER}
    given |= {"TELEGRAM_TOKEN": TOKEN, "TELEGRAM_API": chat.url}
    env = {f"HQ_{name}": str(value) for name, value in given.items()}
    with subprocess.Popen([sys.executable, "-c", BOT], env=env) as bot:
        try:
            until(lambda: any(method == "setMyCommands" for method, _ in chat.calls), 120)
            yield psutil.Process(bot.pid)
        finally:
            bot.terminate()


def receipt_ms(chat):
    time.sleep(0.2)
    began, said = time.monotonic(), chat.say("hello")["message_id"]
    return (until(lambda: chat.receipts.get(said)) - began) * 1000


def backlog_seconds(chat, bot, make):
    """By the clock, and of the bot's CPU."""
    bot.suspend()
    for number in range(BACKLOG):
        make(number)
    began, used = time.monotonic(), sum(bot.cpu_times()[:2])
    bot.resume()
    until(lambda: not chat.unconfirmed, 100)
    return time.monotonic() - began, sum(bot.cpu_times()[:2]) - used


def drop_downloads(db):
    """They would run on into the next backlog."""
    with db.write() as tx:
        tx.execute(update(Attachment).values(stage=Fetch.FINISHED))


def conversation_ms(db, goal_id):
    with db.write() as tx:
        task = file_words(tx, goal_id, "yes, do that")
        return median_ms(lambda: conversation_page(tx, Run(goal_id=goal_id), [task.id]), 5)


def measure() -> dict[str, float]:
    with fresh_database() as (url, home), closing(Telegram()) as chat:
        fill(db := Database(url), TASKS, "history")
        with db.write() as tx:
            quiet = create_goal(tx, "quiet", "").id
        with db.write_unlocked() as tx:
            for statement in TALK.split(";"):
                tx.execute(text(statement))
        figures = {
            "the conversation, ms": conversation_ms(db, 1),
            "the conversation of a quiet goal, ms": conversation_ms(db, quiet),
        }
        with running_bot(chat, url, home) as bot:
            figures["a receipt, ms"] = statistics.median(receipt_ms(chat) for _ in range(7))
            for name, make in backlogs(chat).items():
                clock, cpu = backlog_seconds(chat, bot, make)
                figures[f"a backlog of {name}, s"] = clock
                figures[f"a backlog of {name}, s of the bot's CPU"] = cpu
                drop_downloads(db)
        db.engine.dispose()
    return figures
