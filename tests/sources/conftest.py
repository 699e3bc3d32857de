import pytest

from hq_core.model.goals import Goal
from hq_core.records.sources.kinds import NewEvent, Script
from hq_core.records.sources.lookup import find_source
from hq_core.rules.sources.filing import file_event
from hq_core.rules.sources.lifecycle import Terms, add_source
from tests.scene import FIRST_GOAL


def add(db, name="alerts", kind=None, **terms):
    with db.write() as tx:
        return add_source(tx, tx.get_one(Goal, FIRST_GOAL), name, kind or Script(), Terms(**terms))


def send(db, key="error-17", text="KeyError in checkout", name="alerts", **more):
    """The name of the item that holds the event, or None if it was only counted."""
    with db.write() as tx:
        item = file_event(tx, find_source(tx, name), NewEvent(key, text, **more))
        return item and item.name


@pytest.fixture
def alerts(scene):
    return add(scene.db)
