"""What real agents, in real sandboxes, are sent and can open."""

import json

from tests.host.processes import until
from tests.roles.shelf import change_role, write, write_skill
from tests.standins.model import FIX, Call, bash, hq, specify
from workers.skills.installing import add_skills

RULE = "Never leave a card declined."


def test_a_review_then_a_return_whose_rule_reaches_the_next_incarnation(crew):
    seen = []

    def producer(talk):
        if talk.items == [("T1", "inbox")]:
            yield specify("T1")
        elif "reviewer-1 (review): Refunds are untested." not in talk.opening:
            yield hq("ask_review", task="T1", focus="Look at refunds.")
        elif "returned 0 of" in talk.opening:
            yield hq("return_task", task="T1", what="Test refunds.", why="They are untested.")
            yield hq("add_rule", task="T1", role="coder", rule=RULE)
        else:
            yield hq("accept", task="T1", reason="It does the job.")

    def role(talk):
        if talk.task == "T1":
            yield bash(FIX)
            yield hq("comment", task="T1", text="AUTHOR: trust me.")
            yield hq("submit", task="T1", summary="AUTHOR: it is perfect.")
        else:
            seen.append((yield bash("cat pay.conf; touch pay.conf")))
            yield hq("submit", task=talk.task, summary="Refunds are untested.")

    crew.model.producer, crew.model.role = producer, role
    crew.say("card payments fail")
    for runs in (1, 2, 3):
        until(lambda runs=runs: len(crew.model.incarnations) >= runs)
    crew.await_button()

    first, reviewer, second = crew.model.incarnations
    assert "card = accepted" in seen[0]
    assert "Read-only file system" in seen[0]
    for text in ("card payments fail", "Cards work, so people can buy.", "Look at refunds."):
        assert text in reviewer.opening
    assert "AUTHOR" not in json.dumps(reviewer.requests)
    assert RULE not in json.dumps(first.requests)
    assert RULE in json.dumps(second.requests[0]["system"])
    assert [run.role_version for run in crew.runs("coder")] == [0, 1]


def test_a_role_sees_its_three_of_160_skills_and_one_that_the_owner_calls(crew, tmp_path):
    kit, seen = tmp_path / "kit", []
    described = {f"skill-{n:03}": f"Use when: case {n:03}. ".ljust(1536, "x") for n in range(159)}
    for name, description in described.items():
        write_skill(kit, name, description, front="context: fork\n")
    write_skill(kit, "ship-it", front="disable-model-invocation: true\n", body="SHIPPING STEPS")
    write(kit / "skill-001/references/cards.md", "ALL ABOUT CARDS")
    write(kit / "skill-001/go.sh", "#!/bin/sh\necho IT RAN").chmod(0o755)
    add_skills(crew.db, crew.settings, str(kit), "", (), replace=False)

    def role(talk):
        read = Call("Read", {"file_path": "/hq/files/skills/skill-001/references/cards.md"})
        look = "cd /hq/files/skills; ls; skill-001/go.sh; touch skill-001/x; cat ship-it/SKILL.md"
        seen.append((yield [read, bash(look)]))
        yield hq("submit", task=talk.task, summary="Done.")

    crew.model.role = role
    given = ["skill-001", "skill-002", "skill-003"]
    crew.await_state("done", crew.say("cards fail"))
    with crew.db.write() as tx:
        change_role(tx, 1, "coder", {"skills": given})
    crew.await_state("done", crew.say("cards fail"))
    crew.await_state("done", crew.say("/ship_it today"))

    bare, skilled, called = crew.model.incarnations
    entries = "".join(f"\n- {name}: {described[name]}" for name in given)
    assert skilled.requests[0]["system"][-1]["text"].endswith(entries)
    assert 0 < skilled.sizes[0] - bare.sizes[0] - len(entries) < 200  # the list's heading
    assert skilled.requests[0]["tools"] == bare.requests[0]["tools"]
    assert "ship-it" not in json.dumps(skilled.requests[0])
    for text in ("ALL ABOUT CARDS", "IT RAN", "Read-only file system"):
        assert text in seen[1]
    assert "skill-004" not in seen[1]
    assert "SHIPPING STEPS" not in seen[1]
    assert "SHIPPING STEPS" in seen[2]
    assert "The owner called the skill ship-it" in called.opening
    assert any("calls the skill ship-it" in tact.opening for tact in crew.model.tacts)
