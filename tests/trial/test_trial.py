"""The real `hq trial`, with its own Postgres, Valkey and workers."""

import threading
from decimal import Decimal

from sqlalchemy import func, select

from hq_core.base.settings import Settings
from hq_core.model.chat import Message
from hq_core.model.tasks import Task
from hq_core.records.budgets.allowances import set_daily_budget
from hq_core.records.goals.find_goal import find_goal
from tests.standins.chatgpt import Plan
from tests.standins.model import agreeable_producer, bash, hq
from tests.trial.past import Past

EVERYTHING = "git tag; git cat-file --batch-all-objects --batch-check"


def switches_on(name):
    def coder(talk):
        yield bash(f"echo on > {name}.conf")
        yield hq("submit", task=talk.task, summary="It is on.")

    return coder


def test_a_commits_own_tests_judge_the_work_and_only_its_cost_reaches_the_owner(past):
    refunds, coupons = past.feature("refunds"), past.feature("coupons")
    past.change("Tidy up", {"pay.conf": "card=declined\n", "test_tidy.sh": "true\n"})
    past.git("tag", "v2")
    head, seen = past.git("rev-parse", "HEAD"), {}

    def producer(talk):
        if "Switch refunds on" in talk.opening and "own judgement" not in talk.opening:
            yield hq("ask_owner", task="T1", question="Which refunds?", options=["All", "Some"])
        else:
            yield from agreeable_producer(talk)

    def coder(talk):
        name = "coupons" if "Switch coupons on" in talk.opening else "refunds"
        seen[name] = yield bash(EVERYTHING)
        yield bash("echo on > refunds.conf" if name == "refunds" else "echo true > run.sh")
        yield hq("submit", task=talk.task, summary="It is on.")

    past.model.producer, past.model.role = producer, coder
    report = past.trial("--commits", "2", "--model", "claude-haiku-4-5")

    wrong, solved = report["cases"]
    assert (wrong["commit"], wrong["verdict"]) == (coupons, "accepted though wrong")
    assert "coupons.conf" in wrong["reason"]
    assert (solved["commit"], solved["verdict"], solved["questions"]) == (refunds, "solved", 1)
    assert (report["total"]["solved"], report["total"]["accepted_though_wrong"]) == (1, 1)
    assert report["total"]["rounds"] == 2
    assert {talk.requests[0]["model"] for talk in past.model.incarnations} == {"claude-haiku-4-5"}

    later = (coupons, head, "v2", past.git("rev-parse", "HEAD:test_coupons.sh"))
    assert refunds in seen["coupons"] and refunds not in seen["refunds"]
    assert all("v1" in text and not any(each in text for each in later) for text in seen.values())

    costs = past.costs()
    assert costs.month.spent == costs.today[0].spent > 0 == costs.estimated_usd == costs.tax.tacts
    assert round(costs.month.spent, 6) == Decimal(report["total"]["usd"])
    assert past.git("for-each-ref", "--format=%(objectname)", "refs/heads") == head
    with past.db.read() as tx:
        assert [tx.scalar(select(func.count(table.id))) for table in (Task, Message)] == [0, 0]

    asked = len(past.model.conversations)
    assert "1 of 2" in past.hq("trial", "shop", "--commits", "2", "--model", "claude-haiku-4-5")
    assert len(past.model.conversations) == asked


def test_it_spends_only_what_the_owner_allows_and_goes_on_after_a_kill(past):
    past.feature("refunds")
    unanswered = past.run("trial", "shop", "--commits", "1", "--usd", "3")
    assert unanswered.returncode == 1 and "at most $3.00" in unanswered.stderr
    with past.db.write() as tx:
        set_daily_budget(tx, find_goal(tx), Decimal(4))
    assert "day's budget has $3.20 left" in past.run("trial", "shop", "-y").stderr
    assert past.trial("--commits", "1", "--usd", "0.01")["total"]["out_of_money"] == 1
    assert not past.model.conversations

    at_work, killed = threading.Event(), threading.Event()

    def coder(talk):
        if not killed.is_set():
            yield bash("echo on > refunds.conf")
            yield hq("comment", task=talk.task, text="Nearly there.")
            at_work.set()
            yield bash("sleep 600")
        yield hq("submit", task=talk.task, summary="It is on.")

    past.model.role = coder
    with past.start_trial("--commits", "1", "--usd", "3") as first:
        past.wait(at_work.is_set)
        assert "under way" in past.refusal("trial", "shop")
        first.kill()
    past.wait(lambda: not past.processes())
    killed.set()
    assert past.costs().month.spent == 3

    total = past.trial("--commits", "1", "--usd", "3")["total"]
    assert total["solved"] == 1
    assert round(past.costs().month.spent, 6) == Decimal(total["usd"]) < 3


def test_a_plan_is_lent_to_the_trial_and_counts_against_no_month(database_url, tmp_path):
    with Past(tmp_path, database_url, model=Plan) as past:
        past.feature("refunds")
        past.model.role = switches_on("refunds")
        past.model.settings_for(Settings(home=past.home), past.db)
        with past.db.write() as tx:
            set_daily_budget(tx, find_goal(tx), Decimal(0))
        total = past.trial("--commits", "1")["total"]
        assert total["solved"] == 1
        assert round(past.costs().plan_usd, 6) == Decimal(total["plan_usd"]) > 0
        assert past.costs().month.spent == 0
