"""The owner's brakes, and the steering report."""

from bot.commands import command, slow_command
from hq_core.base.storage.database import Database, Tx
from hq_core.records.chat.language import phrase
from hq_core.records.tasks.records import find_task
from hq_core.rules.steering import pauses
from hq_core.views.board.in_chat import show_money_buttons
from hq_core.views.steering.report import report_text, steering_report

MOST_DAYS = 3650


@command("stop", "menu-stop")
def stop(tx: Tx, argument: str) -> str:
    if not argument:
        return phrase(tx, "stop-which")
    pauses.stop_task(tx, task := find_task(tx, argument))
    return phrase(tx, "stopped", task=task.name)


@command("pause", "menu-pause")
def pause(tx: Tx, argument: str) -> str:
    pauses.pause_named(tx, argument)
    return phrase(tx, "paused")


@command("resume", "menu-resume")
def resume(tx: Tx, argument: str) -> str:
    pauses.resume_named(tx, argument)
    return phrase(tx, "resumed-short-of-money" if show_money_buttons(tx) else "resumed")


@slow_command("steering", "menu-steering")
def steering(db: Database, argument: str) -> str:
    with db.read() as tx:
        days = argument or "7"
        if not (days.isdecimal() and 1 <= int(days) <= MOST_DAYS):
            return phrase(tx, "steering-days")
        return report_text(tx, steering_report(tx, int(days)))
