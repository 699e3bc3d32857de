"""Every state and kind that schema 0001 stored is read by its type after the upgrade."""

import json
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import select, text

from hq_core.base.storage.database import Database
from hq_core.base.storage.migrate import FOLDER, migrate
from hq_core.model.chat import Question
from hq_core.model.delivery import Operation
from hq_core.model.exchange import Imported
from hq_core.model.goals import Goal
from hq_core.model.routines import Routine
from hq_core.model.tasks import Comment
from hq_core.model.team import Run
from hq_core.records.budgets.allowances import daily_budget
from hq_core.records.delivery.operations import SubmissionArguments, UndoArguments
from hq_core.records.jobs.endings import Cause
from hq_core.rules.delivery.undos import earlier_revert
from hq_core.wiring.buttons import QUESTIONS, press

RUN_STATES = "hired running finished submitted asked interrupted exhausted failed outage"
COMMENT_KINDS = (
    "comment,question,question to the owner,answer,submission,review,return,acceptance,revision,"
    "deferral,handover,folded in,action,undo,pull request,data from the forge,imported,"
    "reply from the goal blog"
)
QUESTION_DATA = {
    "merge": {"submission": 1},
    "merge all": {"lines": [1, 2]},
    "undo": {},
    "call off": {"merge": 1},
    "after undo": {},
    "landings": {"allows": ["digest"]},
    "publish": {"allows": []},
    "last round": {},
    "waiver": {},
    "retry": {},
    "producer": {"question": "Which \x00 one \ud83d?"},
    "role": {"question": "Which one?"},
    "action": {"operation": 4, "rivals": [], "revision": 2},
    "out of money": {"scope": "day", "subject": 1, "usd": "5"},
    "daily budget": {"goal": 1, "usd": "12.50"},
    "provider stopped": {"provider": "anthropic", "stopped": True},
    "pause goal": {"goal": 1},
    "routine": {"text": "Report", "cron": "0 9 * * 1", "goal": 1},
    "drop rule": {"goal": 1, "role": "coder", "number": 1},
}
ROWS = r"""
INSERT INTO tasks (goal_id, state, origin, title, created_at, moved_at)
VALUES (1, 'done', 'owner', 'Cards', now(), now());
INSERT INTO blobs VALUES ('none', '');
INSERT INTO snapshots VALUES (7, 1, 'HQ', 'a', 'b', 'b', 'none', now());
INSERT INTO outbox (form, text, buttons, loud, created_at, version, sent_version)
VALUES ('text', 'Asked', '[]', false, now(), 1, 1);
INSERT INTO operations (
    kind, stage, arguments, key, target, task_id, asked_by, failures, result, at
)
SELECT *, kind, kind, 1, 'owner', 0, '{}', now() FROM (VALUES
    ('merge', 'done', '{"submission": 1}'::json),
    ('publish', 'waiting', '{"submission": 1, "deaths": 2}'),
    ('undo', 'waiting', '{"merge": 1, "waived": ["make"], "snapshot": 7,
        "passed": ["tree", "lint"], "waits_since": 1900000000.5}'),
    ('action', 'asked', '{"changes": "\u0000"}')
) AS made (kind, stage, arguments);
INSERT INTO imported (goal_id, key, mark, task_id, location, taken, extras) VALUES
    (1, 'a', '', 1, '/a.jsonl', '[]', '{"id": "bd-A1", "labels": ["\u0000"]}'),
    (1, 'b', '', 1, '/b.csv', '[]', '{}'),
    (1, 'c', '', 1, 'forge/shop', '[]', '{}'),
    (1, 'd', '', 1, '/d.md', '[]', '{}');
INSERT INTO history (task_id, actor, what, detail, at)
SELECT 1, 'import', 'also listed', detail, now()
FROM unnest(ARRAY['/b.csv, SHOP-7, line 2', 'forge/shop, issue #15', '/d.md, line 3']) AS detail;
"""
RUN = """
INSERT INTO runs VALUES
    (DEFAULT, 1, 1, 0, NULL, :state, 1, 1, 'any', :state, '', NULL, false, 0, 0, now(), now())
"""
COMMENT = "INSERT INTO comments VALUES (DEFAULT, 1, 'HQ', :kind, 'Said.', now())"
QUESTION = """
INSERT INTO questions (token, kind, data, task_id, message_id, line, options, holds, asked_at)
VALUES (
    :kind, :kind, CAST(:data AS json), 1, 1, 'Asked', '[["set", "A"], ["yes", "B"]]', false, now()
)
"""


@pytest.fixture
def tx(databases):
    db = Database(databases.fresh("template0"))
    with db.write() as tx:
        config = Config(attributes={"connection": tx.connection()})
        config.set_main_option("script_location", str(FOLDER))
        command.upgrade(config, "0001")
        tx.connection().exec_driver_sql(ROWS, execution_options={"no_parameters": True})
        tx.execute(text(RUN), [{"state": state} for state in RUN_STATES.split()])
        tx.execute(text(COMMENT), [{"kind": kind} for kind in COMMENT_KINDS.split(",")])
        asked = [{"kind": kind, "data": json.dumps(data)} for kind, data in QUESTION_DATA.items()]
        tx.execute(text(QUESTION), asked)
    migrate(db)
    with db.write() as tx:
        yield tx
    db.engine.dispose()


def all_of(tx, table):
    return tx.scalars(select(table).order_by(table.id)).all()


def test_runs_and_comments_keep_their_states_and_kinds(tx):
    states = [run.state.value for run in all_of(tx, Run)]
    assert states == RUN_STATES.split()
    assert set(Cause) <= set(states)
    assert [comment.heading for comment in all_of(tx, Comment)] == COMMENT_KINDS.split(",")


def test_open_buttons_keep_their_data_and_still_act(tx):
    classes = {each.kind: each for each in QUESTIONS}
    read = {q.token: classes[q.kind].of(q).model_dump(mode="json") for q in all_of(tx, Question)}
    assert read == QUESTION_DATA | {
        "merge": {"submission": 1, "in_group": False, "link": ""},
        "undo": {"merge": 1},
        "last round": {"submission": None},
        "daily budget": {"change": "budget", "goal_id": 1, "usd": "12.50"},
        "pause goal": {"change": "pause", "goal_id": 1, "why": ""},
        "routine": {"change": "routine", "goal_id": 1, "text": "Report", "cron": "0 9 * * 1"},
    }
    press(tx, "daily budget:0"), press(tx, "routine:1"), press(tx, "pause goal:1")
    goal = tx.get_one(Goal, 1)
    assert (daily_budget(tx, goal), goal.paused) == (Decimal("12.50"), True)
    assert [routine.text for routine in all_of(tx, Routine)] == ["Report"]


def test_unsettled_operations_keep_their_progress_apart_from_their_arguments(tx):
    merge, publish, undo, action = all_of(tx, Operation)
    assert (merge.deaths, merge.passed, merge.waits_since) == (0, [], None)
    assert (publish.arguments, publish.deaths) == ({"submission": 1}, 2)
    assert SubmissionArguments.of(publish).submission == 1
    assert UndoArguments.of(undo).model_dump() == undo.arguments == {"merge": 1, "waived": ["make"]}
    assert (undo.passed, earlier_revert(tx, undo)) == (["tree", "lint"], 7)
    assert undo.waits_since == datetime.fromtimestamp(1900000000, UTC) + timedelta(seconds=0.5)
    assert action.arguments == {"changes": "\x00"}


def test_earlier_imports_keep_their_ids_for_search(tx):
    ids = tx.scalars(select(Imported.listed_as).order_by(Imported.key)).all()
    assert ids == ["bd-a1", "shop-7", "#15", None]
