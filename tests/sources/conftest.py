import pytest

from hq_admin.commands import actions, mcp, source  # noqa: F401 (they register themselves)
from hq_core.model.delivery import Operation
from hq_core.model.goals import Goal
from hq_core.model.jobs import JobKind
from hq_core.records.jobs.leases import release
from hq_core.records.sources.kinds import NewEvent, Script
from hq_core.records.sources.lookup import find_source
from hq_core.rules.delivery.merges import record_merge
from hq_core.rules.sources.filing import file_event
from hq_core.rules.sources.lifecycle import Terms, add_source
from tests.roles.conftest import cli  # noqa: F401
from tests.scene import FIRST_GOAL
from tests.talk.conftest import tact  # noqa: F401


def add(db, name="alerts", kind=None, **terms):
    with db.write() as tx:
        return add_source(tx, tx.get_one(Goal, FIRST_GOAL), name, kind or Script(), Terms(**terms))


def send(db, key="error-17", text="KeyError in checkout", name="alerts", **more):
    """The name of the item that holds the event, or None if it was only counted."""
    with db.write() as tx:
        item = file_event(tx, find_source(tx, name), NewEvent(key, text, **more))
        return item and item.name


def arrive(scene, *given, **more):
    """Sends an event, and lets its item become due with no pass of the dispatcher."""
    with scene.on(name := send(scene.db, *given, **more)) as (_, item):
        item.not_before = None
    return name


@pytest.fixture
def alerts(db):
    return add(db)


@pytest.fixture
def merge(scene):
    def merge(name):
        scene.tap("Merge")
        job = scene.claim(JobKind.MERGE)
        with scene.db.write() as tx:
            landing = ("a" * 40, name.rjust(40, "b"))
            record_merge(tx, tx.get_one(Operation, job.subject_id), landing)
            release(tx, job.id)

    return merge
