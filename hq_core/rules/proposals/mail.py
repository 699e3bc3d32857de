"""A mailbox and the action that answers it, set up from the chat with one password."""

from pydantic import Field

from hq_core.base.errors import Refused
from hq_core.base.mail_addresses import mail_addresses
from hq_core.base.storage.database import Tx
from hq_core.model.actions import Kind
from hq_core.model.budgets import Scope
from hq_core.model.goals import Goal
from hq_core.records.actions.catalogue import add_command, require_free_name
from hq_core.records.actions.definition import Definition
from hq_core.records.actions.outlets import MailOutlet
from hq_core.records.actions.ready_made import mail_definition
from hq_core.records.budgets.allowances import DEFAULTS
from hq_core.records.budgets.money import dollars
from hq_core.records.chat.language import VALUE_CHARACTERS, phrase
from hq_core.records.sources.mailbox import Mailbox
from hq_core.rules.proposals.on_a_worker import WorkersProposal, secret_for
from hq_core.rules.sources.lifecycle import USUAL_RATE, Terms, add_source, check_new_source


class MailProposal(WorkersProposal):
    """Connect the owner's mail. address: theirs, perhaps as `Shop <help@example.com>`. imap: the
    server, to make new mail into events. smtp: the server, to offer mail and replies. words: the
    owner's, on what to do with mail. HQ asks the owner for the password, so do not."""

    called = "mail"
    address: str
    imap: str = ""
    smtp: str = ""
    words: str = Field("", max_length=VALUE_CHARACTERS)
    name: str = "mail"
    folder: str = "INBOX"
    user: str = ""

    def secret(self) -> str:
        return secret_for("mail_password", self._user(), self.imap, self.smtp)

    def secrets(self) -> list[str]:
        return [self.secret()]

    def shown(self, tx: Tx, goal: Goal) -> str:
        if not (self.imap or self.smtp):
            raise Refused("Give `imap`, `smtp` or both.")
        lines = [phrase(tx, "mail-proposal", user=self._user(), goal=goal.name)]
        if self.imap:
            check_new_source(tx, self.name)
            terms = {"usd": dollars(DEFAULTS[Scope.SOURCE]), "asks": "no"}
            lines += [self.mailbox().shown(tx, self.name)]
            lines += [phrase(tx, "source-terms", rate=USUAL_RATE, **terms)]
            lines += [phrase(tx, "mail-proposal-words", words=self.words)] if self.words else []
        if self.smtp:
            require_free_name(tx, self.name)
            outlet = self.outlet()
            values = {"name": self.name, "sender": outlet.sender, "server": str(outlet.server)}
            lines += [phrase(tx, "mail-proposal-sending", **values)]
        return "\n".join(lines)

    def add(self, tx: Tx) -> str:
        goal = tx.get_one(Goal, self.goal_id)
        if self.imap:
            add_source(tx, goal, self.name, self.mailbox(), Terms(self.words))
        if self.smtp:
            add_command(tx, Kind.ACTION, self.name, self._definition())
        return phrase(tx, "mail-connected" if self.imap else "action-added", name=self.name)

    def _user(self) -> str:
        return self.user or mail_addresses(self.address)[0]

    def mailbox(self) -> Mailbox:
        try:
            return Mailbox(
                server=self.imap, user=self._user(), secret=self.secret(), folder=self.folder
            )
        except ValueError:
            raise Refused("`user` and `folder` are each one short line.") from None

    def outlet(self) -> MailOutlet:
        outlet = self._definition().outlet
        assert isinstance(outlet, MailOutlet)
        return outlet

    def _definition(self) -> Definition:
        return mail_definition(self.smtp, self.address, self.secret(), self.user)
