"""What a producer is told of its memory, the other goals and their requests."""

from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.tasks import Origin, State, Task
from hq_core.model.team import Run
from hq_core.records.goals.find_goal import active_goals
from hq_core.rules.goals.memory import notes_of


def memory_and_neighbours(tx: Tx, tact: Run) -> str:
    others = [goal for goal in active_goals(tx) if goal.id != tact.goal_id]
    return render("goals/opening.md", notes=notes_of(tx, tact.goal_id), others=others)


def how_to_decide(tx: Tx, task: Task) -> str:
    if task.state is State.INBOX and task.origin in (Origin.GOAL, Origin.ROUTINE):
        return render(f"goals/from_{task.origin}.md")
    return ""
