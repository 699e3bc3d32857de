"""What does each kind of job."""

from hq_core.model.jobs import JobKind, by_kind
from workers.base.job_context import Runner
from workers.jobs import (
    backup,
    check,
    incarnation,
    index,
    media,
    poll,
    preview,
    proof,
    proposal,
    source,
    surface,
    tact,
    walk,
)
from workers.jobs.operation_runners import OPERATION_RUNNERS

_OTHERS = [
    (JobKind.TACT, Runner(tact.run)),
    (JobKind.INCARNATION, Runner(incarnation.run, incarnation.salvage)),
    (JobKind.CHECK, Runner(check.run)),
    (JobKind.PROOF, Runner(proof.run)),
    (JobKind.PREVIEW, Runner(preview.run)),
    (JobKind.SURFACE, Runner(surface.run)),
    (JobKind.PROPOSAL, Runner(proposal.run)),
    (JobKind.WALK, Runner(walk.run)),
    (JobKind.POLL, Runner(poll.run)),
    (JobKind.SOURCE, Runner(source.run)),
    (JobKind.TRANSCRIPTION, Runner(media.run)),
    (JobKind.BACKUP, Runner(backup.run)),
    (JobKind.INDEX, Runner(index.run)),
]
RUNNERS = by_kind("runner", OPERATION_RUNNERS + _OTHERS)
