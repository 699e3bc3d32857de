"""The runners that a command such as `hq merge` needs. They load no model library."""

from hq_core.model.jobs import JobKind
from workers.base.job_context import Runner
from workers.jobs import action, mcp_call, merge, publish, undo

OPERATION_RUNNERS = [
    (JobKind.MERGE, Runner(merge.run)),
    (JobKind.UNDO, Runner(undo.run)),
    (JobKind.PUBLISH, Runner(publish.run)),
    (JobKind.ACTION, Runner(action.run)),
    (JobKind.MCP_CALL, Runner(mcp_call.run)),
]
