"""Ready-made actions that the producer can propose."""

from pydantic import Field

from hq_core.base.storage.database import Tx
from hq_core.model.actions import Kind
from hq_core.model.goals import Goal
from hq_core.records.actions.catalogue import add_command, require_free_name
from hq_core.records.actions.outlets import channel_name
from hq_core.records.actions.ready_made import (
    channel_definition,
    comment_definition,
    hook_definition,
    hosting_named,
)
from hq_core.records.chat.language import VALUE_CHARACTERS, phrase
from hq_core.records.chat.proposals import Proposal
from hq_core.records.delivery.surfaces import find_surface
from hq_core.rules.proposals.on_a_worker import WorkersProposal, secret_for


class ChannelProposal(Proposal):
    """Add an action that posts to the owner's Telegram channel. chat: @name, or its id."""

    called = "channel"
    chat: str
    name: str = "post"

    def shown(self, tx: Tx, goal: Goal) -> str:
        require_free_name(tx, self.name)
        return phrase(tx, "channel-proposal", name=self.name, chat=channel_name(self.chat))

    def make(self, tx: Tx, goal: Goal) -> str:
        add_command(tx, Kind.ACTION, self.name, channel_definition(self.chat))
        return phrase(tx, "action-added", name=self.name)


class CommentProposal(Proposal):
    """Add an action that comments on the issues of a surface on GitHub or Gitea."""

    called = "comments"
    surface: str
    name: str = "comment"

    def shown(self, tx: Tx, goal: Goal) -> str:
        require_free_name(tx, self.name)
        repository = hosting_named(tx, self.surface).repository
        return phrase(tx, "comment-proposal", name=self.name, repository=repository)

    def make(self, tx: Tx, goal: Goal) -> str:
        add_command(tx, Kind.ACTION, self.name, comment_definition(tx, self.surface))
        return phrase(tx, "action-added", name=self.name)


class HookProposal(WorkersProposal):
    """Add an action that POSTs to a fixed HTTPS address, such as a deploy hook. HQ asks the owner
    for the address, so do not. about: what it does. after_merge: a surface, after each of whose
    merges it is offered."""

    called = "hook"
    name: str
    about: str = Field(max_length=VALUE_CHARACTERS)
    after_merge: str = ""

    def secret(self) -> str:
        return secret_for("hook_address", self.name, self.about)

    def secrets(self) -> list[str]:
        return [self.secret()]

    def shown(self, tx: Tx, goal: Goal) -> str:
        require_free_name(tx, self.name)
        lines = [phrase(tx, "hook-proposal", name=self.name, secret=self.secret())]
        lines += [phrase(tx, "hook-proposal-about", text=self.about)]
        if self.after_merge:
            surface = find_surface(tx, self.after_merge)
            lines += [phrase(tx, "hook-proposal-after-merge", surface=surface.name)]
        return "\n".join(lines)

    def add(self, tx: Tx) -> str:
        definition = hook_definition(self.secret()).model_copy(update={"about": self.about})
        surface = find_surface(tx, self.after_merge) if self.after_merge else None
        add_command(tx, Kind.ACTION, self.name, definition, surface, after_landing=bool(surface))
        return phrase(tx, "action-added", name=self.name)
