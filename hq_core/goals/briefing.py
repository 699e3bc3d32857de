"""What a producer is told of its memory, the other goals and their requests."""

from hq_core.goals.memory import notes_of
from hq_core.goals.naming import active_goals
from hq_core.storage.database import Tx
from hq_core.tasks.tables import Origin, State, Task
from hq_core.team.tables import Run
from hq_core.texts import render


def memory_and_neighbours(tx: Tx, tact: Run) -> str:
    others = [goal for goal in active_goals(tx) if goal.id != tact.goal_id]
    return render("goals/opening.md", notes=notes_of(tx, tact.goal_id), others=others)


def how_to_decide(tx: Tx, task: Task) -> str:
    if task.state is State.INBOX and task.origin in (Origin.GOAL, Origin.ROUTINE):
        return render(f"goals/from_{task.origin}.md")
    return ""


FOR_TACT = [memory_and_neighbours]
FOR_ITEM = [how_to_decide]
