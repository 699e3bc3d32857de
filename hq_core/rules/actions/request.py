"""A request for an action, with its evidence: the exact commit or files that it acts on."""

import hashlib
import json
from collections.abc import Mapping

from pydantic import ConfigDict, Field

from hq_core.base.errors import Refused
from hq_core.base.limits import ACTION_ARGUMENTS_CHARACTERS
from hq_core.base.storage.database import Tx
from hq_core.model.actions import Command
from hq_core.model.delivery import Stage
from hq_core.model.tasks import State, Task
from hq_core.records.actions.catalogue import definition_of
from hq_core.records.actions.definition import FILES, fill_placeholders, validate_arguments
from hq_core.records.delivery.operations import Arguments, operations_of
from hq_core.records.delivery.submissions import submission_of


class Request(Arguments):
    model_config = ConfigDict(frozen=True)

    command_id: int
    action: str
    target: str
    arguments: dict[str, str]
    changes: str
    way_back: str
    asked_by: str
    work_id: int | None = None
    submission_id: int | None = None
    commit: str = ""
    files: dict[str, str] = Field(default_factory=dict)  # name -> blob
    finding: str = ""  # what its verifier checked
    after_landing: bool = False
    is_message: bool = False  # a mail, a comment or a post, whose arguments HQ has completed

    @property
    def key(self) -> str:
        """Requests for the same effect have the same key, whoever asks and in whatever words."""
        effect = json.dumps([self.arguments, self.commit, self.files], sort_keys=True)
        return f"action {self.action} {hashlib.sha256(effect.encode()).hexdigest()}"


def new_request(
    command: Command, arguments: Mapping[str, str], changes: str, way_back: str, asked_by: str
) -> Request:
    definition = definition_of(command)
    validate_arguments(definition, arguments)
    if sum(map(len, arguments.values())) > ACTION_ARGUMENTS_CHARACTERS:
        raise Refused(
            "The owner reads the arguments whole, so they may have "
            f"{ACTION_ARGUMENTS_CHARACTERS:,} characters in all: deliver longer text as a file."
        )
    if not (changes.strip() and way_back.strip()):
        raise Refused("Give `changes` and `way_back`. If there is no way back, say so.")
    return Request(
        command_id=command.id,
        action=command.name,
        target=f"action on {fill_placeholders(definition.target, arguments) or command.name}",
        arguments=dict(arguments),
        changes=changes,
        way_back=way_back,
        asked_by=asked_by,
    )


def require_suitable(command: Command, work: Task) -> None:
    if command.surface_id and work.surface_id != command.surface_id:
        raise Refused(f"{command.name} acts on a commit of a surface that {work.name} is not on.")
    if definition_of(command).uses(FILES) and work.surface_id:
        raise Refused(f"{command.name} acts on delivered files, and {work.name} delivers a commit.")


def with_evidence(tx: Tx, request: Request, work: Task) -> Request:
    """Only finished work counts: files that were accepted, or the commit that the owner merged."""
    command = tx.get_one(Command, request.command_id)
    require_suitable(command, work)
    if work.state is not State.DONE:
        raise Refused(f"{work.name} is in {work.state}: an action acts only on work that is done.")
    submission = submission_of(tx, work)
    landings = [
        each.result["after"]
        for each in operations_of(tx, work)
        if each.stage is Stage.DONE and "after" in each.result
    ]
    evidence = {
        "work_id": work.id,
        "submission_id": work.submission_id,
        "commit": landings[-1] if landings and command.surface_id else "",
        "files": submission.files if submission and definition_of(command).uses(FILES) else {},
    }
    return request.model_copy(update=evidence)


def require_complete(command: Command, request: Request) -> None:
    definition = definition_of(command)
    if command.removed_at:
        raise Refused(f"The owner has removed {command.name}: name an action that exists now.")
    if command.surface_id and not request.commit:
        raise Refused(f"{command.name} acts on a commit, and that work merged none.")
    if definition.uses(FILES) and not request.files:
        raise Refused(f"{command.name} acts on files: name a task that delivered them, as `work`.")
    for word in (*definition.words, *definition.check):
        if word.startswith("{files}/"):
            name = fill_placeholders(word, request.arguments).removeprefix("{files}/")
            if not any(each == name or each.startswith(f"{name}/") for each in request.files):
                raise Refused(f"{name} was not delivered. The files: {', '.join(request.files)}.")


def is_outdated(tx: Tx, request: Request) -> bool:
    """The work was reopened or undone since the evidence was taken."""
    if request.work_id is None:
        return False
    work = tx.get_one(Task, request.work_id)
    if work.state is not State.DONE or work.submission_id != request.submission_id:
        return True
    return with_evidence(tx, request, work).key != request.key
