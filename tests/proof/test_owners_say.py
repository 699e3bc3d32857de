from hq_admin.commands import merge  # noqa: F401 (it registers itself)
from hq_core.rules.delivery import acceptance
from hq_core.rules.team.specification import create_task
from tests.core.test_acceptance import send_back
from tests.proof.conftest import writing
from tests.proof.test_proof import FIX, OLD
from tests.scene import PRODUCER, spec


def use_up_returns(scene, name):
    with scene.on(name) as (_, task):
        task.round = task.last_round
    assert not send_back(scene, name)


def test_the_owner_tries_the_branch_and_the_button_still_merges(prover, cli, tmp_path):
    prover.start_from(OLD)
    prover.prove(FIX)
    prover.accept("T1")
    prover.tap("Details")
    assert prover.told("hq branch T1")
    assert cli("branch", "T1") == cli("branch", "T1")
    assert prover.shop.sh("git show hq/T1:pay.conf; cat pay.conf").split("\n")[:2] == [
        "card = accepted",
        "card = declined",
    ]
    cli("branch", "T1", tmp_path / "copy")
    assert (tmp_path / "copy/pay.conf").read_text() == FIX["pay.conf"]
    prover.tap("Merge")
    assert prover.state() == "done"
    assert "no work that is not merged" in cli.refusal("branch", "T1")


def test_the_branch_follows_the_work_but_never_drops_the_owners_commits(prover, cli):
    prover.start_from(OLD)
    prover.prove(FIX)
    cli("branch", "T1")
    send_back(prover.scene, "T1")
    tip = prover.work_on("T1", writing({"more": "x"}))
    prover.shop.sh("git switch -q hq/T1")
    assert "switch away" in cli.refusal("branch", "T1")
    prover.shop.sh("git switch -q -")
    cli("branch", "T1")
    assert prover.shop.sh("git rev-parse hq/T1").strip() == tip
    prover.shop.sh(f"git switch -q hq/T1; {writing({'mine': 'x'})}; git switch -q -")
    assert "commits of your own" in cli.refusal("branch", "T1")


def test_after_the_last_return_the_owner_sees_the_work_and_can_take_it(scene):
    use_up_returns(scene, scene.in_review())
    details, page, *_ = scene.messages()[-4:]
    assert "Why it was not accepted:\nMention\nrefunds." in details.text
    assert page.file_name == "T1.html"
    scene.tap("Take it as it is")
    assert scene.messages()[-1].text.endswith("1 check passed · taken as it is")
    assert scene.tap("Merge") == "Merging…"


def test_taking_failing_work_is_a_waiver_that_the_line_names(scene):
    use_up_returns(scene, scene.in_review(exit_code=1))
    scene.tap("Take it, waiving the failing check")
    assert "failing check waived: make test" in scene.messages()[-1].text


def test_a_document_can_be_seen_and_taken_too(scene):
    name = scene.specify(role="writer", surface=None)
    scene.submit(scene.start(name), files={"letter.md": b"Hello"})
    use_up_returns(scene, name)
    assert scene.messages()[-3].file_name == "letter.md"
    scene.tap("Take it as it is")
    assert scene.task(name).state == "done"


def test_a_split_request_is_named_after_its_parts(scene):
    name = scene.say("---------- Forwarded message ---------\nFrom: support")
    for title in ("Write the reply", "Update the FAQ"):
        with scene.on(name) as (tx, task):
            create_task(tx, task.goal_id, PRODUCER, spec(title=title, surface=None), task)
    assert scene.task(name).title == "Write the reply; Update the FAQ"
    for part in ("T2", "T3"):
        scene.submit(scene.start(part), paths=())
        scene.accept(part)
    with scene.on(name) as (tx, task):
        acceptance.accept(tx, task, PRODUCER, "Both.", title="Answer support", note="No refund.")
    assert scene.messages()[-1].text == "T1 is done: Answer support\n\nNo refund.\n\nBoth."
