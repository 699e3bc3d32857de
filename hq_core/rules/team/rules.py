"""What a role has learnt. A rule is only words: it can widen no tool, host or budget."""

from hq_core.base.errors import Refused
from hq_core.base.limits import RULE_CHARACTERS, RULES
from hq_core.base.plain_text import printable
from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER, Actor
from hq_core.model.chat import Question, QuestionKind
from hq_core.model.roles import RoleVersion
from hq_core.model.tasks import State, Task
from hq_core.model.team import Run, Seen
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import QuestionData, ask, close_question
from hq_core.records.inbox.owner_input import owner_input
from hq_core.records.tasks.records import record
from hq_core.records.team.roles import Rule
from hq_core.records.team.versions import add_version, current_version


def teach(tx: Tx, tact: Run, task: Task, name: str, text: str) -> Rule:
    """The producer's one rule for a return, or for something that the owner has just said."""
    seen = tx.get(Seen, (tact.id, task.id))
    is_new = seen is not None and seen.state is State.INBOX
    is_owners = is_new and any(part.is_owners for part in owner_input(tx, task).parts)
    if not is_owners and not (task.round and name == task.role):
        raise Refused(
            "A rule comes from the owner's new words, or from a return and for the role that did "
            f"the work. {task.name} is neither."
        )
    last = current_version(tx, task.goal_id, name)
    if any((rule["task"], rule["round"]) == (task.name, task.round) for rule in last.rules):
        raise Refused(f"{task.name} has already given {name} a rule, and one is the most.")
    rule = _add(tx, last, tact.actor, text, task)
    record(tx, task, tact.actor, "added a rule", f"{name}: {rule.text}")
    offer_to_drop(tx, task.goal_id, name, rule, "rule-added")
    return rule


def add_owners_rule(tx: Tx, goal_id: int, name: str, text: str) -> Rule:
    return _add(tx, current_version(tx, goal_id, name), OWNER, text, None)


def drop_rule(tx: Tx, goal_id: int, name: str, number: int) -> None:
    last = current_version(tx, goal_id, name)
    kept = [rule for rule in last.rules if rule["number"] != number]
    if kept == last.rules:
        raise Refused(f"{name} has no rule {number}: see `hq role rules {name}`.")
    add_version(tx, last, OWNER.name, f"dropped rule {number}", rules=kept)


def offer_to_drop(tx: Tx, goal_id: int, name: str, rule: Rule, line: str) -> None:
    """The question is tied to no task, so the button outlives the task's next move."""
    ask(
        tx,
        DropRuleQuestion(goal=goal_id, role=name, number=rule.number),
        phrase(tx, line, role=name, rule=rule.text, task=rule.task or "—"),
        {"drop": phrase(tx, "rule-drop")},
        holds=False,
        loud=False,
        goal_id=goal_id,
    )


class DropRuleQuestion(QuestionData):
    kind = QuestionKind.DROP_RULE
    goal: int
    role: str
    number: int

    def tap(self, tx: Tx, question: Question, key: str) -> str:
        goal_id, name, number = self.goal, self.role, self.number
        close_question(tx, question, key)
        if any(rule["number"] == number for rule in current_version(tx, goal_id, name).rules):
            drop_rule(tx, goal_id, name, number)
        return phrase(tx, "rule-dropped")


def _add(tx: Tx, last: RoleVersion, author: Actor, text: str, task: Task | None) -> Rule:
    text = printable(" ".join(text.split()))
    if not 0 < len(text) <= RULE_CHARACTERS:
        raise Refused(
            f"A rule has 1 to {RULE_CHARACTERS} characters, not {len(text):,}: reword it."
        )
    if any(rule["text"].casefold() == text.casefold() for rule in last.rules):
        raise Refused(f"{last.name} already has that rule.")
    if len(last.rules) >= RULES:
        raise Refused(
            f"{last.name} has {RULES} rules, which is the most: the owner can drop one with "
            "/rules, or move some into the brief."
        )
    origin = {"task": task.name, "round": task.round} if task else {}
    rule = Rule.model_validate({"number": last.version + 1, "text": text} | origin)
    what = f"added rule {rule.number}" + (f", from {task.name}" if task else "")
    add_version(tx, last, author.name, what, rules=[*last.rules, rule.model_dump()])
    return rule
