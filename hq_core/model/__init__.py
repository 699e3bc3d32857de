"""The tables and their enums, a file for each subject.

A reference resolves only once the table that it names is loaded, so all are loaded together.
"""

from hq_core.base.storage import tables
from hq_core.model import (
    actions,
    blind_spots,
    board,
    budgets,
    chat,
    delivery,
    exchange,
    forges,
    goals,
    inbox,
    jobs,
    mcp,
    proof,
    review_files,
    roles,
    routines,
    secrets,
    skills,
    steering,
    surfaces,
    tallies,
    tasks,
    team,
)

__all__ = [
    "actions",
    "blind_spots",
    "board",
    "budgets",
    "chat",
    "delivery",
    "exchange",
    "forges",
    "goals",
    "inbox",
    "jobs",
    "mcp",
    "proof",
    "review_files",
    "roles",
    "routines",
    "secrets",
    "skills",
    "steering",
    "surfaces",
    "tables",
    "tallies",
    "tasks",
    "team",
]
