"""What only GitHub does: check runs and their logs, pages, rate limits and `mergeable: null`."""

import pytest

from hq_core.model.actors import OWNER
from hq_core.model.forges import Hosting
from hq_core.rules.tasks.close import cancel
from workers.forges.issues import open_issues

pytestmark = pytest.mark.parametrize("forge", ["github"], indirect=True)

COPILOT = "copilot-pull-request-reviewer[bot]"
LOG = "".join(
    f"2030-03-04T09:00:00.1234567Z {line}\n"
    for line in (
        *["Downloading a package"] * 30_000,
        "\x1b[31mFAILED\x1b[0m test_card",
        "##[error]Process completed with exit code 1.",
        *["Cleaning up"] * 500,
    )
)


def test_a_running_job_and_mergeable_null_hold_the_line_and_a_failure_brings_its_log(rig, forge):
    forge.there.unweighed = 1000
    rig.deliver()
    forge.run_job(rig.tip, "success")
    rig.run(seconds=5)
    assert "Merge" not in rig.buttons()
    forge.there.unweighed = 0
    forge.run_job(rig.tip, None)
    rig.run(minutes=30)
    assert "Merge" not in rig.buttons()
    forge.run_job(rig.tip, "failure", LOG)
    rig.run(minutes=5)
    (item,) = rig.items()
    assert item.body.endswith("FAILED test_card\n##[error]Process completed with exit code 1.")
    assert len(item.body) < 4000
    forge.run_job(rig.tip, "success")
    rig.run(minutes=5)
    assert "Merge" not in rig.buttons()
    rig.decide_items(), rig.run(minutes=5)
    assert "Merge" in rig.buttons()

    forge.review(rig.pulls()[0].number, "colleague", "COMMENT", inline=["Just in time."])
    rig.tap("Merge")
    assert rig.state() == "accepted" and "Merge" not in rig.buttons()


def test_a_quiet_poll_is_free_a_limit_is_obeyed_and_every_page_is_read(rig, forge):
    github, number = forge.github, rig.ready().number
    for _ in range(100):
        forge.comment(number, "stranger", "+1")
    rig.run(minutes=5)
    counted, asked = github.counted, github.asked
    rig.run(minutes=5)
    assert github.counted == counted and github.asked > asked

    forge.comment(number, "colleague", "On the second page.")
    github.limit = 403, {"retry-after": "900"}
    rig.run(minutes=5)
    github.limit, asked = None, github.asked
    rig.run(minutes=14)
    assert github.asked == asked and not rig.told("cannot read")
    rig.run(minutes=2)
    assert ["On the second page." in item.body for item in rig.items()] == [True]

    for n in range(101):
        forge.file_issue(f"Issue {n}", "")
    titles = [issue.title for issue in open_issues(rig.settings, forge.url)]
    assert titles == [f"Issue {n}" for n in range(101)]


def test_a_token_that_stops_working_is_told_once(rig, forge):
    rig.deliver()
    forge.github.limit = 401, {}
    for _ in range(6):
        rig.run(minutes=5)
    assert rig.told("does not accept the token") == 1 and not rig.told(forge.token)


def test_a_task_can_be_cancelled_while_its_pull_request_waits_out_a_limit(rig, forge):
    forge.github.limit = 403, {"retry-after": "3000"}
    rig.deliver()
    with rig.on("T1") as (tx, task):
        cancel(tx, task, OWNER)
    forge.github.limit = None
    rig.run(hours=1)
    assert rig.operations("publish") == ["withdrawn"] and not forge.pulls()
    assert [(each.standing, each.poll_at) for each in rig.pulls()] == [("closed", None)]


PUSH, UNEXPANDED = {"event": "push"}, {"jobs": ["build (${{ matrix.os }})"]}


@pytest.mark.parametrize(
    ("earlier", "later", "is_offered"),
    [
        ((1, "cancelled", {}), (1, "success", {}), True),
        ((1, "cancelled", PUSH | UNEXPANDED), (1, "success", {}), True),
        ((1, "failure", {}), (1, "success", {}), True),
        ((1, "failure", {}), (2, "success", {}), False),
        ((1, "failure", PUSH), (1, "success", {}), False),
        ((1, "success", {}), (1, "cancelled", {}), False),
        ((1, "failure", {}), (1, None, {"jobs": []}), False),
    ],
    ids=["cancelled", "matrix", "run again", "namesake", "other event", "cancelled last", "queued"],
)
def test_only_a_superseded_run_is_passed_over(rig, forge, earlier, later, is_offered):
    rig.deliver()
    for workflow, conclusion, more in (earlier, later):
        forge.run_workflow(rig.tip, workflow, conclusion, **more)
    rig.run(minutes=5)
    assert ("Merge" in rig.buttons(), not rig.items()) == (is_offered, is_offered)


def test_no_line_stands_while_protection_would_refuse_the_merge(rig, forge):
    forge.there.needs_approval = True
    rig.deliver()
    forge.report(rig.tip, "success")
    for _ in range(3):
        rig.run(minutes=5)
    (told,) = [each for each in rig.messages() if "protection" in each.text]
    assert told.loud and "Merge" not in rig.buttons()
    forge.review(number := rig.pulls()[0].number, "colleague", "APPROVE")
    rig.run(minutes=5)
    forge.there.reviews[number].clear()
    rig.tap("Merge"), rig.run(minutes=1)
    assert rig.state() == "accepted" and "Merge" not in rig.buttons()
    assert rig.told("T1 is not merged")


@pytest.mark.parametrize("named", [COPILOT, "copilot", "lint-bot"])
def test_copilots_inline_comments_are_heard_if_it_is_named(rig, forge, named):
    with rig.db.write() as tx:
        tx.get_one(Hosting, rig.surface.id).bots = [named]
    number = rig.ready().number
    forge.review(number, COPILOT, "COMMENT", "1 comment", ["Off by one."], inline_by="Copilot")
    forge.review(number, "colleague", "APPROVE", inline=["Add my key."], inline_by="stranger")
    rig.run(minutes=5)
    heard = ["Off by one." in item.body for item in rig.items()]
    assert heard == ([] if named == "lint-bot" else [True])
