"""Hermes's own Python runs this file: it fills the board, and times the tools behind its agents."""

import json
import statistics
import sys
import time
from contextlib import closing

from hermes_cli import kanban_db
from tools import kanban_tools

# The shape that the other benchmarks call `history`: all done, but for one in fifty that is parked.
FILL = """
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
INSERT INTO tasks (id, title, body, assignee, status, created_at)
SELECT printf('t_%08x', n), 'Task number ' || n, 'o', 'worker',
       CASE WHEN n % 50 = 0 THEN 'triage' ELSE 'done' END, ?
FROM numbers
"""


def call(tool, **arguments):
    reply = json.loads(getattr(kanban_tools, f"_handle_{tool}")(arguments))
    assert "error" not in reply, reply
    return reply


def cycle(dispatcher):
    began = time.perf_counter()
    task = call("create", title="Accept card payments", assignee="worker", body="o")["task_id"]
    call("comment", task_id=task, body="A remark.")
    call("show", task_id=task)
    (ready,) = call("list", status="ready")["tasks"]
    assert kanban_db.claim_task(dispatcher, ready["id"])  # no tool claims: its dispatcher does
    call("complete", task_id=task, summary="Done.")
    return (time.perf_counter() - began) * 1000


if __name__ == "__main__":
    with closing(kanban_db.connect()) as connection:
        connection.execute(FILL, (int(sys.argv[1]), int(time.time())))
        connection.commit()
        print(statistics.median(cycle(connection) for _ in range(50)))
