"""Makes a proposal that the owner has tapped, through the commands' own use cases."""

import shlex
from collections.abc import Callable

from hq_core.base.errors import HQError, Refused, Superseded
from hq_core.base.storage.database import Tx
from hq_core.base.storage.named_secrets import require_secret, setting_of
from hq_core.model.goals import Goal
from hq_core.records.actions.outlets import https_address
from hq_core.records.chat.language import phrase, translated
from hq_core.records.chat.outbox import say
from hq_core.rules.proposals.actions import HookProposal
from hq_core.rules.proposals.connections import LookupProposal, McpProposal
from hq_core.rules.proposals.mail import MailProposal
from hq_core.rules.proposals.on_a_worker import WorkersProposal
from hq_core.rules.proposals.roles import RoleChange
from hq_core.rules.proposals.skills import SkillProposal, WrittenSkillProposal
from hq_core.wiring.proposals import tapped_proposal
from workers.actions.definitions import query_definition
from workers.actions.runner import Runner
from workers.base.job_context import JobContext
from workers.skills.installing import add_skills

LOOKUP_SECONDS = 60
# It runs in the job's last write, and returns what to tell the owner.
Report = Callable[[Tx], str]


def run(context: JobContext) -> None:
    with context.db.read() as tx:
        proposal = tapped_proposal(tx, context.job.subject_id)
    try:
        report = _make(context, proposal)
        with context.finish() as tx:
            say(tx, report(tx), loud=False, goal_id=proposal.goal_id)
    except Superseded:
        raise
    except HQError as refusal:
        with context.finish() as tx:
            proposal.failed(tx, str(refusal))


def _make(context: JobContext, proposal: WorkersProposal) -> Report:
    match proposal:
        case SkillProposal():
            return _install(context, proposal)
        case McpProposal():
            return _connect(context, proposal)
        case LookupProposal():
            return _add_lookup(context, proposal)
        case MailProposal():
            return _add_mail(context, proposal)
        case HookProposal():
            https_address(require_secret(context.settings, setting_of(proposal.secret())))
            return proposal.add
    assert isinstance(proposal, RoleChange | WrittenSkillProposal)
    return lambda tx: proposal.finish(tx, context.settings, tx.get_one(Goal, proposal.goal_id))


def _install(context: JobContext, proposal: SkillProposal) -> Report:
    with context.db.read() as tx:
        location = proposal.location(tx)
    added = add_skills(context.db, context.settings, location, "", proposal.only, replace=False)

    def report(tx: Tx) -> str:
        installed = proposal.installed(tx, context.settings, list(added.lines))
        return "\n".join([installed, *(translated(tx, line) for line in added.not_added)])

    return report


def _connect(context: JobContext, proposal: McpProposal) -> Report:
    from workers.mcp.link import SignInNeeded
    from workers.mcp.servers import add_server

    name, connection = proposal.name, proposal.connection()
    try:
        add_server(context.db, context.settings, name, connection, about=proposal.about)
    except SignInNeeded:
        command = shlex.join(["hq", "mcp", "add", name, connection.url])
        return lambda tx: f"{phrase(tx, 'mcp-needs-sign-in', name=name)}\n{command}"
    return lambda tx: proposal.connected(tx, context.settings)


def _add_mail(context: JobContext, proposal: MailProposal) -> Report:
    from workers.mail.folder import open_folder
    from workers.outlets.mail import try_login

    password = require_secret(context.settings, setting_of(proposal.secret()))
    if proposal.imap:
        with open_folder(proposal.mailbox(), password):
            pass
    if proposal.smtp:
        try_login(proposal.outlet(), password)
    return proposal.add


def _add_lookup(context: JobContext, proposal: LookupProposal) -> Report:
    """It is tried first, as the owner has no terminal at which to see a wrong address fail."""
    definition = query_definition(proposal.secret, (), proposal.about, (), (), LOOKUP_SECONDS)
    done = Runner(context.settings, definition, context.scratch).look_up({"query": "SELECT 1"})
    if done.exit_code:
        raise Refused(done.errors or done.text)
    return lambda tx: proposal.add(tx, context.settings, definition)
