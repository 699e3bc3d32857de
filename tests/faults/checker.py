"""What must hold after any faults, judged by what the stand-ins and git saw."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import pairwise

from sqlalchemy import func, select, update

from hq_core.base.errors import Unavailable
from hq_core.model.budgets import Entry
from hq_core.model.chat import Form, Message, Question, QuestionKind
from hq_core.model.forges import PullRequest
from hq_core.model.jobs import Job, JobKind
from hq_core.model.secrets import WithheldMessage
from hq_core.model.tasks import CLOSED, Comment, Origin, State, Task, task_name
from hq_core.records.chat.questions import OPEN
from hq_core.views.tasks.task_list import task_rows
from tests.faults.outside_checks import events, secrets, taps

CALM_SECONDS = 240
# The bot sends in several lanes at once, so its death can leave that many sends unrecorded.
LANES = 3
# An event that is only answered counts as dismissed.
UNFINISHED = Task.state.not_in(CLOSED) | (
    (Task.state != State.DONE) & (Task.origin != Origin.EVENT)
)


def violations(flow, calm_seconds=CALM_SECONDS):
    """Ends the faults, lets things settle, and stops HQ."""
    flow.owner.stop_writing()
    flow.points.lift(*flow.points.traps)
    for service in filter(None, (flow.chat, flow.model, flow.forge)):
        with service.upsets.lock:
            service.upsets.waiting.clear()
    flow.outside.loses_an_answer = None
    flow.await_timers()
    world = flow.world
    flow.until(lambda: world.process.poll() is not None or _is_settled(flow), calm_seconds)
    if world.process.poll() is not None:
        return [f"hq up ended with code {world.process.returncode}"]
    flow.until(lambda: not _clones(flow), 30)
    with world.db.read() as tx:
        found = [each for check in CHECKS for each in check(flow, tx)]
    world.process.terminate()
    world.process.wait(40)
    flow.until(lambda: not world.processes(), 10)
    return found + [f"a process is left: {process}" for process in world.processes()]


def _skip_the_pause_between_polls(flow):
    """The usual one, and not the pause after a failure."""
    resting = update(PullRequest).filter_by(failures=0)
    with suppress(Unavailable), flow.world.db.write_unlocked() as tx:
        tx.execute(resting.where(PullRequest.poll_at > tx.now).values(poll_at=tx.now))


def _is_settled(flow):
    _skip_the_pause_between_polls(flow)
    unclosed = select(Task.id).where(UNFINISHED).exists()
    unsent = select(Message.id).where(Message.sent_version < Message.version).exists()
    untapped = select(Question.id).where(OPEN, Question.kind == QuestionKind.PROPOSAL).exists()
    unmade = select(Job.id).filter_by(kind=JobKind.PROPOSAL, ended_at=None).exists()
    undeleted = select(WithheldMessage.message_id).filter_by(is_to_delete=True).exists()
    is_busy = select(unclosed | unsent | untapped | unmade | undeleted)
    is_all_in = flow.owner.done() == len(flow.owner.said) and flow.outside.is_all_filed()
    return is_all_in and flow.ask(lambda tx: not tx.scalar(is_busy))


def _clones(flow):
    return list(flow.world.home.glob("scratch/*/clone-*"))


def leftovers(flow, tx):
    yield from (f"a clone is left: {clone}" for clone in _clones(flow))
    stuck = tx.scalars(select(Task).where(UNFINISHED))
    yield from (f"{task.name} is stuck in {task.state}" for task in stuck)


def words(flow, tx):
    if [text for row in task_rows(tx) for text in row["words"]] != flow.owner.said:
        yield "words were lost or doubled"


def landings(flow, tx):
    """Each commit of a base is one landing, of the task whose files it brings."""
    gits = {"shop": flow.world.git}
    if flow.forge:
        gits["site"] = lambda *words: flow.forge.people.there.git(" ".join(("git", *words)))
    landed, files = Counter(), set()
    for surface, git in gits.items():
        log = git("log", "--first-parent", "--name-only", "--format=@%H", "main")
        for commit in log.split("@")[1:-1]:
            tasks = set(re.findall(r"^T\d+", commit, re.M))
            landed.update((task, surface) for task in tasks)
            if len(tasks) != 1:
                yield f"{commit[:8]} on {surface} lands {len(tasks)} tasks"
        if merges := git("rev-list", "--merges", "main").split():
            yield f"{merges[0][:8]} on {surface} brings a role's own commits"
        files |= set(git("ls-tree", "--name-only", "main").split())
    for row in task_rows(tx):
        if row["words"] and (times := landed[row["id"], flow.surface_of.get(row["id"])]) != 1:
            yield f"{row['id']} landed {times} times"
    yield from (f"commented work was lost: {name}" for name in flow.commented - files)
    if unsaved := flow.world.git("status", "--porcelain"):
        yield f"the owner's checkout was left changed: {unsaved}"


def forge(flow, tx):
    if not flow.forge:
        return
    yield from (f"GitHub could not serve a request: {fault}" for fault in flow.forge.faults)
    pulls = defaultdict(list)
    for pull in flow.forge.people.pulls():
        pulls[re.search(r"T\d+", pull["branch"])[0]].append(pull["number"])
    items = Counter(
        map(task_name, tx.scalars(select(Task.about_id).filter_by(origin=Origin.FORGE)))
    )
    for task in (task for task, surface in flow.surface_of.items() if surface == "site"):
        merges = sum(flow.forge.merges[number] for number in pulls[task])
        if (seen := (len(pulls[task]), merges, items[task])) != (1, 1, 1):
            yield "{} has {} pull requests, {} merges and {} items for one remark".format(
                task, *seen
            )


def comments(flow, tx):
    """A successor may submit or be answered in the same words, but nothing else repeats."""
    once = Comment.kind.in_(["comment", "pull request", "data from the forge", "acceptance"])
    alike = (
        select(Comment.task_id, Comment.text).where(once).group_by(Comment.task_id, Comment.text)
    )
    for task_id, text in tx.execute(alike.having(func.count() > 1)):
        yield f"{task_name(task_id)} has a comment twice: {text}"


def chat(flow, tx):
    """A message that HQ has no record of was sent again, which only two things excuse."""
    messages, sent = tx.scalars(select(Message)).all(), flow.chat.sent
    recorded = {
        number for each in messages for number in (each.telegram_id, *(each.earlier_ids or ()))
    }
    excused = set(flow.chat.unconfirmed_sends)
    for last, first in pairwise(point for point in flow.points.passed if point.part == "bot"):
        if last.pid != first.pid:
            excused.update([each.id for each in sent if each.at < first.at][-LANES:])
    flow.repeats = [each for each in sent if each.id not in recorded]
    yield from (f"sent twice: {each.text}" for each in flow.repeats if each.id not in excused)
    shown = {each.id: each for each in sent}
    # A card that waits until its task is done is dropped on purpose.
    due = (each for each in messages if each.telegram_id or each.form is not Form.CARD)
    yield from (f"never sent: {each.text}" for each in due if each.telegram_id not in shown)
    told = Counter(
        task_name(each.task_id)
        for each in messages
        if each.telegram_id in shown and {"Merge", "Undo"} & set(shown[each.telegram_id].buttons)
    )
    yield from (f"{task} has {told[task]} lines" for task in flow.surface_of if told[task] != 1)


def money(flow, tx):
    """At each request, the provider's bill for the day is within what the owner had given."""
    billed = Counter()
    for at, day, usd in flow.model.bills:
        billed[day] += usd
        if billed[day] > (given := max(usd for since, usd in flow.owner.budgets if since < at)):
            yield f"a budget was passed: ${billed[day]:.2f} was billed of ${given}"
            return
    booked = tx.scalars(select(func.sum(Entry.usd)).group_by(Entry.day)).all()
    if sum(booked) < billed.total() or max(booked) > flow.owner.budgets[-1][1]:
        yield f"${sum(booked):.2f} was booked, and ${billed.total():.2f} billed"


def errors(flow, tx):
    """A second tap or the next sweep would hide these."""
    yield from re.findall(r".*(?:an update could not be handled|a step failed).*", flow.log())


CHECKS = (errors, leftovers, words, landings, forge, comments, chat, money, events, taps, secrets)
