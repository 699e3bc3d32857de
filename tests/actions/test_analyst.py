"""From a lookup to a checked number, and files that go to the task they were made for."""

import pytest

from hq_core.base.storage import preferences
from hq_core.model.actions import Kind
from hq_core.model.actors import OWNER
from hq_core.model.tasks import Origin
from hq_core.records.actions.catalogue import add_command
from hq_core.records.actions.definition import Definition
from hq_core.records.goals.find_goal import FIRST_GOAL
from hq_core.records.team import versions
from hq_core.records.team.brief import Brief
from hq_core.records.team.roles import find_role
from hq_core.rules.delivery.acceptance import accept
from hq_core.rules.tasks import delivered_files
from hq_core.rules.tasks.close import cancel
from tests.roles.shelf import change_role
from tests.scene import PRODUCER
from tests.standins.model import agreeable_producer, bash, hq, specify


def test_the_producer_sees_the_analysts_lookup_and_can_run_its_own(crew):
    own = []

    def producer(talk):
        if 'state="inbox"' in talk.opening:
            own.append((yield hq("lookup", name="sales", arguments={"day": "2"})))
            yield specify("T1", role="analyst", surface="")
        else:
            yield from agreeable_producer(talk)

    def analyst(talk):
        yield hq("lookup", name="sales", arguments={"day": "7"})
        yield bash("cp /hq/files/lookups/* . && command -v python > python.txt")
        yield hq("submit", summary="We sold 7 teas.")

    with crew.db.write() as tx:
        words = ("printf", "%s teas", "{day}")
        add_command(tx, Kind.LOOKUP, "sales", Definition(words=words, arguments={"day": ""}))
        change_role(tx, FIRST_GOAL, "producer", {"lookups": ["*"]})
    crew.model.producer, crew.model.role = producer, analyst
    crew.say("how were sales?")
    crew.await_state("done")
    assert "2 teas" in own[0] and "- sales(day)" in crew.model.tacts[0].opening
    review = crew.model.tacts[1].opening
    assert '{"day": "7"}\n→\n7 teas' in review and "/run/hq/documents/bin/python" in review


@pytest.mark.parametrize(
    ("taker", "to_owner", "origin", "sent"),
    [
        ("writer", False, Origin.PRODUCER, False),
        ("writer", True, Origin.PRODUCER, True),
        ("writer", False, Origin.OWNER, True),
        (None, False, Origin.PRODUCER, True),
    ],
)
def test_a_steps_files_reach_the_owner_once_or_only_its_next_task(
    scene, taker, to_owner, origin, sent
):
    def documents():
        return [each.file_name for each in scene.messages() if each.file_name]

    step = scene.specify(role="analyst", surface=None)
    run = scene.start(step)
    later = taker and scene.specify(role=taker, surface=None, blocked_by=[step])
    with scene.on(step) as (tx, task):
        task.origin, files = origin, {"rows.csv": b"1"}
    scene.submit(run, paths=list(files), files=files)
    with scene.on(step) as (tx, task):
        accept(tx, task, PRODUCER, "Right.", to_owner=to_owner)
    assert documents() == ["rows.csv"] * sent
    if later:
        with scene.on(later) as (tx, task):
            cancel(tx, task, OWNER)
    assert documents() == ["rows.csv"]


def test_a_step_for_many_tasks_names_only_the_first(scene, monkeypatch):
    monkeypatch.setattr(delivered_files, "NAMED_TAKERS", 2)
    step = scene.specify(role="analyst", surface=None)
    later = [scene.specify(role="writer", surface=None, blocked_by=[step]) for _ in range(3)]
    with scene.on(step) as (tx, task):
        task.origin = Origin.PRODUCER
        assert [each.name for each in delivered_files.made_for(tx, task)] == later[:2]


def test_an_analyst_that_the_owner_added_earlier_stays_theirs(scene):
    theirs = Brief(lens="Reads logs.", body="Be brief.").model_dump(mode="json")
    with scene.db.write() as tx:
        tx.add(versions.first_version(tx, FIRST_GOAL, "analyst", theirs, OWNER.name, "added"))
        preferences.SHIPPED_BRIEFS.set(tx, {"analyst": theirs | {"body": "Older."}})
        versions.upgrade_shipped_briefs(tx)
        role = find_role(tx, FIRST_GOAL, "analyst")
    assert (role.lens, role.lookups, role.version) == ("Reads logs.", (), 1)
