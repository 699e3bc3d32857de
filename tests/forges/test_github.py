"""What only GitHub does: check runs and their logs, pages, rate limits and `mergeable: null`."""

import pytest

from hq_core.tasks.actors import OWNER
from hq_core.tasks.closing import cancel
from workers.forges.issues import open_issues

pytestmark = pytest.mark.parametrize("forge", ["github"], indirect=True)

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
