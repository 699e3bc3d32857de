"""Filing, answering and cancelling from a terminal, and the lists of tasks and runs."""

import click

from hq_admin.commands import hq
from hq_admin.commands.shared import (
    TextCommand,
    goal_id,
    goal_option,
    json_option,
    reading,
    writing,
)
from hq_admin.output import echo, echo_rows


@hq.command(cls=TextCommand)
@click.argument("text", nargs=-1, required=True)
@click.option("--goal", metavar="NAME", help="File it in this goal.")
@click.option("--about", metavar="TASK", help="It is a follow-up on this task.")
def say(text: tuple[str, ...], goal: str | None, about: str | None) -> None:
    """File a request, as if written to the bot."""
    from hq_core.records.goals.message_goal import goal_for
    from hq_core.records.inbox.words import file_words
    from hq_core.records.tasks.records import find_task

    words = " ".join(text)
    with writing() as tx:
        task = find_task(tx, about) if about else None
        filed = file_words(tx, goal_id(tx, goal) or goal_for(tx, words, None, task), words, task)
    echo(f"Filed as {filed.name}.")


@hq.command()
@click.argument("task")
@click.argument("option", required=False)
def answer(task: str, option: str | None) -> None:
    """Press a button that waits on a task. With no OPTION, list them."""
    from hq_core.base.errors import Refused
    from hq_core.records.chat.questions import open_questions
    from hq_core.records.tasks.records import find_task
    from hq_core.wiring.buttons import choose

    with writing() as tx:
        asked = open_questions(tx, find_task(tx, task))
        if not asked:
            raise Refused(f"Nothing waits for an answer on {task}: see `hq show {task}`.")
        buttons = {label.casefold(): (q, key) for q in asked for key, label in q.options}
        if option is None:
            said = "\n".join(f"{q.line}\n  {' | '.join(dict(q.options).values())}" for q in asked)
        elif option.casefold() in buttons:
            said = choose(tx, *buttons[option.casefold()])
        else:
            raise Refused(f"{task} has no button {option!r}: choose from {', '.join(buttons)}.")
    echo(said)


@hq.command()
@click.argument("task")
def cancel(task: str) -> None:
    """Cancel a task and its parts. Their work is kept."""
    from hq_core.model.actors import OWNER
    from hq_core.records.tasks.records import find_task
    from hq_core.rules.tasks import close

    with writing() as tx:
        close.cancel(tx, found := find_task(tx, task), OWNER)
    if found.state == "done":
        echo(f"The follow-up is cancelled. `hq undo {found.name}` takes back what was merged.")
    else:
        echo(f"{found.name} is cancelled.")


@hq.command()
@json_option
@goal_option
def tasks(as_json: bool, goal: str | None) -> None:
    """List every task, oldest first."""
    from hq_core.views.tasks.task_list import task_rows

    with reading() as tx:
        rows = task_rows(tx, goal_id(tx, goal))
    echo_rows(rows, ("id", "state", "role", "title"), as_json, "No tasks yet: try `hq say`.")


@hq.command()
@json_option
@goal_option
def runs(as_json: bool, goal: str | None) -> None:
    """List every run of the producer and the roles, oldest first."""
    from hq_core.views.runs import run_rows

    with reading() as tx:
        rows = run_rows(tx, goal_id(tx, goal))
    for row in () if as_json else rows:
        row["task"] = " ".join(row["tasks"])
        row["usd"] += " on the plan" if row["on_plan"] else ""
        row["usd"] += " at most" if float(row["worst_case_usd"]) else ""
    columns = ("name", "task", "state", "model", "tokens", "usd")
    echo_rows(rows, columns, as_json, "No agent has run yet.")
