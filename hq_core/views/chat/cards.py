"""One card for each request, edited without sound as the work moves."""

from collections.abc import Iterable

from sqlalchemy import select, update

from hq_core.base.limits import LIVE_CARDS
from hq_core.base.plain_text import one_line
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Form, Message
from hq_core.model.goals import Goal
from hq_core.model.tasks import CLOSED, Event, Origin, State, Task
from hq_core.records.budgets.spending import task_cost_in_words
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import edit, say
from hq_core.records.goals.find_goal import active_goals
from hq_core.views.board.cards import in_words
from hq_core.views.tasks.waits_for import WaitKind, waits_for

EVENTS_AT_ONCE = 200
INBOX_CARDS = 3
REFRESHED = 50
UNDER_WAY = (State.WORKING, State.REVIEW, State.ACCEPTED)

_CARDS = select(Message).where(Message.form == Form.CARD)
_INBOX = select(Task).where(Task.state == State.INBOX, Task.origin == Origin.OWNER)
_LIVE = (
    select(Task)
    .join(Message, Message.task_id == Task.id)
    .where(Message.form == Form.CARD, Task.state.not_in([*CLOSED, State.BACKLOG]))
)


def follow_history(tx: Tx) -> bool:
    """Updates the cards of the tasks that have moved. True if more history is left."""
    news = select(Event.id, Event.task_id).where(Event.id > (preferences.CARDS_EVENT.get(tx) or 0))
    requests = news.join(Task, Task.id == Event.task_id).where(Task.origin != Origin.IMPORT)
    if not (events := tx.execute(requests.order_by(Event.id).limit(EVENTS_AT_ONCE)).all()):
        return False
    moved = {task_id for _, task_id in events}
    parents = tx.scalars(select(Task.parent_id).where(Task.id.in_(moved))).all()
    owners = select(Task).where(Task.id.in_({*moved, *parents}), Task.origin == Origin.OWNER)
    _update(tx, tx.scalars(owners.order_by(Task.id)).all())
    preferences.CARDS_EVENT.set(tx, events[-1].id)
    return len(events) == EVENTS_AT_ONCE


def refresh_live_cards(tx: Tx) -> None:
    """A cost, a phase or a pause changes with no history, and so does what holds up the inbox."""
    live = tx.scalars(_LIVE.order_by(Task.moved_at.desc()).limit(REFRESHED)).all()
    newest = tx.scalars(_INBOX.order_by(Task.id.desc()).limit(INBOX_CARDS)).all()
    _update(tx, sorted({*live, *newest}, key=lambda task: task.id))


def _update(tx: Tx, tasks: Iterable[Task]) -> None:
    by_id = {task.id: task for task in tasks}
    cards = {card.task_id: card for card in tx.scalars(_CARDS.where(Message.task_id.in_(by_id)))}
    room = LIVE_CARDS - len(tx.scalars(_LIVE.with_only_columns(Task.id).limit(LIVE_CARDS)).all())
    # When the inbox has a backlog, its newest few cards are enough to show what holds it up.
    inbox = [task.id for task in by_id.values() if task.state is State.INBOX]
    passed_over = set(inbox[:-INBOX_CARDS]) - cards.keys()
    for task in (task for task in by_id.values() if task.id not in passed_over):
        if card := cards.get(task.id):
            edit(tx, card, card_text(tx, task))
        elif task.state in UNDER_WAY or (room > 0 and _is_worth_a_card(tx, task)):
            say(tx, card_text(tx, task), task, form=Form.CARD, loud=False)
            room -= 1
    _skip_stale_cards(tx, [key for key in cards if key and by_id[key].state in CLOSED])


def _skip_stale_cards(tx: Tx, closed: list[int]) -> None:
    """A card that had to wait until its task closed is stale, and is never sent."""
    if closed:
        unsent = (Message.form == Form.CARD) & Message.telegram_id.is_(None)
        stale = update(Message).where(unsent, Message.task_id.in_(closed))
        tx.execute(stale.values(sent_version=Message.version))


def _is_worth_a_card(tx: Tx, task: Task) -> bool:
    """A request that the producer simply answers never gets a card."""
    if task.state is not State.INBOX:
        return task.state not in CLOSED
    wait = waits_for(tx, task)
    return wait is not None and (
        wait.on in (WaitKind.MONEY, WaitKind.OUTAGE) or wait.key == "waits-paused"
    )


def card_text(tx: Tx, task: Task) -> str:
    wait = waits_for(tx, task)
    facts = [in_words(tx, wait) if wait else phrase(tx, f"card-{task.state}")]
    facts.append(task_cost_in_words(tx, task))
    if [goal.id for goal in active_goals(tx)] != [task.goal_id]:
        facts.append(tx.get_one(Goal, task.goal_id).name)
    return f"{task.name} {one_line(task.title, 100)}\n{' · '.join(facts)}"
