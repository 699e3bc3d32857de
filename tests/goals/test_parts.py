"""What the parts of a split request, and its last review, are told."""

from hq_core.records.team.roles import find_role
from workers.agents.handouts import Handouts
from workers.agents.prompts import role_opening


def test_a_part_hears_the_owners_answer_and_the_review_why_a_part_was_cancelled(
    scene, office, tmp_path
):
    whole = scene.say("make the shop nicer")
    with office.tact() as tact:
        tact("ask_owner", task=whole, question="Which side of it?", options=["Welcome text"])
    scene.tap("Welcome text")
    with office.tact() as tact:
        part = tact.create(parent=whole, covers="Welcome text")
    with scene.on(part) as (tx, task):
        found = dict.fromkeys(("continues", "packet", "guidance", "conflicts", "failed_setup"))
        role = find_role(tx, task.goal_id, "coder")
        opening = role_opening(tx, task, role, Handouts(tmp_path / "role"), **found)
    assert "Which side of it?" in opening and "owner (answer): Welcome text" in opening

    asked = scene.say("drop that")
    with office.tact() as tact:
        tact("cancel", task=part, reason="No longer wanted.")
        tact("answer", task=asked, text="Dropped.")
    with office.tact() as tact:
        assert "No longer wanted." in tact.opening
