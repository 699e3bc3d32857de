"""What roles and skills add to a hire, and how long installing and the graph's check take."""

from contextlib import closing
from pathlib import Path

from sqlalchemy import text

from benchmarks.rig import fresh_database, median_ms
from hq_admin.doctor.graph import graph
from hq_core.base.limits import RULES
from hq_core.records.team.roles import find_role, working_roles
from hq_core.rules.team.rules import add_owners_rule
from tests.roles.shelf import change_role, write, write_skill
from tests.scene import Scene
from workers.agents.skills import lay_out_skills
from workers.skills.installing import add_skills

CHAIN = """
INSERT INTO tasks (goal_id, state, origin, title, unmet, created_at, moved_at)
SELECT 1, 'backlog', 'import', 'x', (n > 1)::int, now(), now() FROM generate_series(1, 100000) n;
SET LOCAL session_replication_role = replica;
INSERT INTO edges SELECT n, n - 1 FROM generate_series(2, 100000) n;
ANALYZE
"""


def measure() -> dict[str, float]:
    with (
        fresh_database() as (url, folder),
        closing(Scene(url, folder)) as scene,
    ):
        return _measure(scene, folder)


def _measure(scene: Scene, folder: Path) -> dict[str, float]:
    kit = folder / "kit"
    for number in range(160):
        skill = write_skill(kit, f"s{number}", "Use it for this. " * 15)
        for page in range(4):
            write(skill / f"references/{page}.md", f"{number} {page} " * 1000)
    install = median_ms(
        lambda: add_skills(scene.db, scene.settings, str(kit), "", (), replace=False), 1
    )
    figures = {"install 160 skills of 5 files, ms": install}
    with scene.db.write_unlocked() as tx:
        change_role(tx, 1, "writer", {"skills": ["s1", "s2", "s3"]})
        for number in range(RULES):
            add_owners_rule(tx, 1, "writer", f"Rule {number}.")
        writer = find_role(tx, 1, "writer")
        for name, step, times in (
            ("find a shipped role", lambda: find_role(tx, 1, "coder"), 200),
            ("find a role with 20 rules and 3 skills", lambda: find_role(tx, 1, "writer"), 200),
            ("list the working roles", lambda: working_roles(tx, 1), 200),
            ("lay out 3 skills", lambda: lay_out_skills(tx, writer, None, folder / "files"), 1),
        ):
            figures[f"{name}, ms"] = median_ms(step, times)
        tx.execute(text(CHAIN))
    with scene.db.read() as tx:
        figures["check a chain of 100,000 tasks, ms"] = median_ms(lambda: list(graph(tx)), 1)
    return figures
