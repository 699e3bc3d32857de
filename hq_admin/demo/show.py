"""The demo as it happens. Every line is read from the database, not from the script."""

import sys
import time

from rich.console import Console
from rich.syntax import Syntax
from rich.text import Text
from sqlalchemy import select

from hq_admin.demo.stage import Stage, open_stage
from hq_core.base.errors import Unavailable
from hq_core.base.storage.database import Tx
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import Comment, CommentKind, Event, State, Task
from hq_core.model.team import Activity
from hq_core.records.chat.questions import open_questions
from hq_core.records.goals.find_goal import FIRST_GOAL
from hq_core.records.inbox.words import file_words
from hq_core.wiring.buttons import choose

OWNER_REQUEST = "card payments fail"
PATIENCE_SECONDS = 120
STYLES = {"checks failed": "red", "checks passed": "green", "merged": "green", "returned": "yellow"}
INTRODUCTION = (
    "The model here is scripted, and this terminal stands in for Telegram. The rest is real: "
    "Postgres, the queue, the agents' loop, its sandbox, git and the tests.\n"
)


def show_demo() -> None:
    console = Console(highlight=False, markup=False)
    console.print(INTRODUCTION, style="dim")
    with open_stage() as stage:
        with stage.db.write() as tx:
            task_id = file_words(tx, FIRST_GOAL, OWNER_REQUEST).id
        viewer = Viewer(console, stage, task_id)
        viewer.line("you", OWNER_REQUEST, "bold")
        viewer.follow_until(State.ACCEPTED)
        with stage.db.read() as tx:
            (question,) = open_questions(tx, tx.get_one(Task, task_id))
        console.print(Text.assemble("\n", (question.line, "bold"), "\n", (" Merge ", "reverse")))
        if sys.stdin.isatty():
            console.input("Press Enter to tap it. ")
        console.print()
        with stage.db.write() as tx:
            choose(tx, tx.merge(question), JobKind.MERGE)
        viewer.follow_until(State.DONE)
        console.print("\nThe shop's main branch now has:")
        console.print(Syntax(stage.shop("diff", "main^", "main").text, "diff", theme="ansi_dark"))
    console.print("\nFor your own bot and repository: hq up")


class Viewer:
    def __init__(self, console: Console, stage: Stage, task_id: int) -> None:
        self._console, self._stage, self._task_id, self._shown = console, stage, task_id, 0

    def line(self, who: str, text: str, style: str = "") -> None:
        self._console.print(Text.assemble((f"{who:>11}  ", "cyan"), (text, style)))

    def follow_until(self, state: State) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            self._stage.require_running()
            with self._stage.db.read() as tx:
                news = select(Event).where(Event.id > self._shown).order_by(Event.id)
                for event in tx.scalars(news).all():
                    self._shown = event.id
                    self._tell(tx, event)
                    if event.state is state:
                        return
            time.sleep(0.05)
        raise Unavailable(f"The demo stalled:\n{self._stage.log.read_text()[-2000:]}")

    def _tell(self, tx: Tx, event: Event) -> None:
        detail = event.detail
        if event.what == "submitted":
            said = select(Comment.text).filter_by(author=event.actor, kind=CommentKind.SUBMISSION)
            detail = f"“{tx.scalar(said)}”"
        elif event.what == "specified":
            detail = tx.get_one(Task, self._task_id).title
        elif event.what in ("accepted", "merged"):
            detail = f"commit {detail[:10]}"
        elif event.what == "returned" and (refusal := _refusal(tx)):
            self.line("hq", refusal, "red")
        text = f"{event.what}: {detail}" if detail else event.what
        self.line(event.actor, text, STYLES.get(event.what, ""))


def _refusal(tx: Tx) -> str | None:
    """Finds the refusal of the producer's first acceptance.

    The archive may be a moment behind the history.
    """
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        refused = select(Activity.text).where(Activity.text.startswith("Refused"))
        if text := tx.scalar(refused):
            return text.partition(" Use ")[0]
        time.sleep(0.05)
    return None
