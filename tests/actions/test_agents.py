"""What each agent is offered and told."""

import json
from dataclasses import asdict

import pytest

from hq_core.base.errors import Refused
from hq_core.model.actions import Kind
from hq_core.model.jobs import Job
from hq_core.records.actions.lookups import permitted_lookup
from hq_core.records.goals.find_goal import FIRST_GOAL
from hq_core.records.team.roles import find_role
from hq_core.views.briefings.actions import for_role, for_tact
from tests.roles.shelf import change_role
from workers.agents.handouts import Handouts
from workers.agents.toolbox import ProducerContext
from workers.agents.tools.actions import Lookup, OfferAction, RequestAction
from workers.base.job_context import JobContext


def test_with_none_defined_no_agent_hears_of_them(scene):
    name = scene.specify()
    run = scene.start(name)
    with scene.on(name) as (tx, task):
        role = find_role(tx, FIRST_GOAL, "coder")
        assert for_tact(tx, run) == for_role(tx, task) == ""
        assert not any(tool.offered(tx, run, role) for tool in (Lookup, OfferAction, RequestAction))


def test_however_many_there_are_a_tact_pays_at_most_a_kilobyte(desk, scene):
    for number in range(40):
        desk.define(f"отправка-{number}", about="It ships. " * 30)
    scene.say()
    tact, _ = scene.tact()
    with scene.db.read() as tx:
        added = json.dumps(asdict(OfferAction.spec()), separators=",:") + for_tact(tx, tact)
    assert "отправка-0(to)" in added and len(added.encode()) <= 1024


def test_a_lookup_needs_permission_and_the_open_web_needs_trust_too(desk, scene):
    desk.define("sales", kind=Kind.LOOKUP)
    desk.define("deploy")
    with scene.db.write() as tx:
        for role, changes, name in (
            ("coder", {}, "sales"),
            ("coder", {"lookups": ["deploy"]}, "deploy"),
            ("researcher", {"lookups": ["sales"]}, "sales"),
        ):
            asking = find_role(tx, FIRST_GOAL, role).model_copy(update=changes)
            with pytest.raises(Refused, match="has no lookup"):
                permitted_lookup(tx, asking, name)
        changes = {"lookups": ["sales"], "trusted_with_private_data": True}
        trusted = change_role(tx, FIRST_GOAL, "researcher", changes)
        assert permitted_lookup(tx, trusted, "sales").name == "sales"


def test_the_producer_offers_what_the_owner_asked_for_outright(desk, scene, tmp_path):
    desk.define()
    scene.say("ship to 7")
    tact, _ = scene.tact()
    with scene.db.read() as tx:
        context = JobContext(scene.db, scene.settings, tx.get_one(Job, tact.job_id), tmp_path)
        role = find_role(tx, FIRST_GOAL, "producer")
    tool_context = ProducerContext(context, tact, role, Handouts(tmp_path / "files"))

    def call(**arguments):
        return OfferAction.parse({"task": "T1", "checked": "They said so.", **arguments}).run(
            tool_context
        )

    with pytest.raises(Refused, match=r"choose from ship\(to\)"):
        call(action="sail")
    with pytest.raises(Refused, match="way_back"):
        call(action="ship", arguments={"to": 7})
    whole = {"action": "ship", "arguments": {"to": 7}, "changes": "All.", "way_back": "None."}
    assert "OP-1 waits for the owner's tap" in call(**whole)
    assert "repeats OP-1" in call(**whole)
    assert "to: “7”\nIt changes: All.\nThe way back: None." in desk.chat()
    assert desk.stages() == ["asked"]
