"""Merges that schema 0001 recorded can be undone after the upgrade."""

from alembic import command
from alembic.config import Config

from hq_core.base.storage.database import Database
from hq_core.base.storage.migrate import FOLDER, migrate
from hq_core.records.chat.questions import open_questions
from hq_core.records.delivery.operations import operations_of
from hq_core.records.tasks.records import find_task
from hq_core.rules.delivery.undos import request_undo
from hq_core.wiring.buttons import press

# T1 was merged, reopened and cancelled. T2 is merged. T3 was merged, undone and cancelled.
# T4 is merged, and its undo failed a check.
ROWS = """
INSERT INTO surfaces VALUES (1, 'shop', '/srv/shop', 'main', '', '{}', '{}', false, '');
INSERT INTO tasks (goal_id, state, origin, title, surface_id, created_at, moved_at)
SELECT 1, state, 'owner', 'Cards', 1, now(), now()
FROM unnest('{cancelled,done,cancelled,done}'::text[]) AS state;
INSERT INTO blobs VALUES ('none', '');
INSERT INTO snapshots SELECT id, id, 'coder-1', 'a', 'b', 'b', 'none', now() FROM tasks;
INSERT INTO submissions
SELECT id, id, id, '', '{}', 1, 1, '', '{}', now(), now(), '[]', '{}', '{}', '{}' FROM tasks;
INSERT INTO operations (
    kind, key, task_id, arguments, target, surface_id, stage, asked_by, failures, result, at,
    settled_at
)
SELECT *, 'surface 1', 1, 'done', 'owner', 0, '{"before": "a", "after": "c"}', now(), now() FROM (
    (SELECT 'merge', 'merge submission ' || id, id, json_build_object('submission', id)
     FROM tasks ORDER BY id)
    UNION ALL SELECT 'undo', 'undo OP-3', 3, '{"merge": 3, "waived": []}'
) AS made;
INSERT INTO outbox (form, text, buttons, loud, created_at, version, sent_version)
VALUES ('text', 'Merged', '[]', false, now(), 1, 1);
INSERT INTO questions (token, task_id, data, kind, message_id, line, options, holds, asked_at)
SELECT *, 'undo', 1, 'Merged', '[["undo", "Undo"]]', false, now()
FROM (VALUES ('plain', 2, '{}'::json), ('anyway', 4, '{"waives": ["make test"]}')) AS asked;
"""


def test_old_merges_and_their_buttons_outlast_the_upgrade(databases):
    db = Database(databases.fresh("template0"))
    with db.write() as tx:
        config = Config(attributes={"connection": tx.connection()})
        config.set_main_option("script_location", str(FOLDER))
        command.upgrade(config, "0001")
        tx.connection().exec_driver_sql(ROWS, execution_options={"no_parameters": True})
    migrate(db)
    with db.write() as tx:
        tasks = [find_task(tx, f"T{n}") for n in (1, 2, 3, 4)]
        assert [task.state for task in tasks] == ["done", "done", "cancelled", "done"]
        assert request_undo(tx, tasks[0]).arguments["merge"] == 1
        press(tx, "plain:0"), press(tx, "anyway:0")
        assert open_questions(tx, tasks[1])[-1].line == "Take T2 (Cards) back out of shop?"
        assert operations_of(tx, tasks[3])[-1].arguments == {"merge": 4, "waived": ["make test"]}
    db.engine.dispose()
