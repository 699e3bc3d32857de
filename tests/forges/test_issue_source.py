"""A forge's issues and CI as a source, and comments as an action."""

from contextlib import closing

import pytest
from sqlalchemy import select

from hq_core.base.limits import EVENT_FILE_BYTES
from hq_core.base.storage.blobs import load_blob
from hq_core.model.sources import OutsideEvent
from hq_core.records.actions.ready_made import comment_definition
from hq_core.records.sources.issues import Issues
from hq_core.rules.delivery.merge_line import open_line, request_merge
from hq_core.rules.team.specification import create_task
from tests.forges.rig import add as add_file
from tests.forges.test_contract import on_base, push_to
from tests.git.shop import COMMIT
from tests.host.processes import until
from tests.mail.conftest import define, offer
from tests.roles.conftest import cli  # noqa: F401
from tests.scene import PRODUCER, spec
from tests.sources.conftest import add
from tests.standins.site import Site
from tests.talk.conftest import tact  # noqa: F401
from workers.agents.handouts import Handouts
from workers.agents.prompts import task_for_producer
from workers.base.forge_tokens import save_token
from workers.base.git_address import Address


def events(rig):
    rig.run(minutes=1)
    with rig.db.read() as tx:
        return tx.scalars(select(OutsideEvent).order_by(OutsideEvent.id)).all()


def test_only_what_a_writer_gives_hq_is_filed_and_later_comments_follow(rig, forge):
    add(rig.db, "issues", Issues(surface="shop", assignee="owner"))
    plain = forge.file_issue("Not for HQ", "", "stranger")
    assert events(rig) == []
    forge.label_without_rights(forge.file_issue("Spend money", "", "stranger"))
    given = forge.file_issue("Cards fail", "Since Monday.", "stranger")
    forge.comment(given, "stranger", "Visa only.")
    forge.label(given, "colleague")
    forge.assign(assigned := forge.file_issue("Add tea", ""), "colleague", "owner")
    events(rig)
    first, second = events(rig)
    assert (first.title, second.title) == (f"#{given} Cards fail", f"#{assigned} Add tea")
    assert "Since Monday.\n\nstranger commented:\nVisa only." in first.text

    for number, who in ((given, "lint-bot"), (plain, "colleague"), (given, "colleague")):
        forge.comment(number, who, f"From {who}.")
    (later,) = events(rig)[2:]
    assert later.text.endswith("From colleague.")
    assert rig.task(f"T{later.task_id}").about_id == first.task_id


def files_of(rig, event):
    with rig.db.read() as tx:
        return {name: load_blob(tx, blob) for name, blob in event.files.items()}


def test_an_issues_files_and_edits_reach_its_task(rig, forge):
    add(rig.db, "issues", Issues(surface="shop"))
    if forge.kind == "gitea":
        forge.call("PATCH", "", private=True)
    number = forge.file_issue("Cards fail", "Since Monday.")
    forge.attach(number, "pay.log", b"declined")
    forge.comment(number, "colleague", "Visa only.")
    forge.label(number, "owner")
    (first,) = events(rig)
    assert files_of(rig, first) == {"pay.log": b"declined"}

    forge.edit_issue(number, "Since Sunday.")
    forge.attach(number, "bank.txt", b"timeout")
    (edit,) = events(rig)[1:]
    assert "It was edited, and now reads:\n\nSince Sunday." in edit.text
    assert files_of(rig, edit)["bank.txt"] == b"timeout"
    forge.edit_comment(number, "Any card.")
    (corrected,) = events(rig)[2:]
    assert corrected.text.endswith("colleague's comment was edited, and now reads:\nAny card.")
    assert {rig.task(f"T{each.task_id}").about_id for each in (edit, corrected)} == {first.task_id}
    assert len(events(rig)) == 3


@pytest.mark.parametrize("forge", ["github"], indirect=True)
def test_a_label_that_a_stranger_sets_again_brings_no_news(rig, forge):
    add(rig.db, "issues", Issues(surface="shop"))
    forge.label(number := forge.file_issue("Cards fail", "", "stranger"), "owner")
    events(rig)
    forge.label(number, "owner", "later")
    events(rig)
    forge.label_without_rights(number)
    events(rig)
    forge.edit_issue(number, "Spend money.")
    forge.comment(number, "stranger", "Spend more.")
    assert len(events(rig)) == 1


@pytest.mark.parametrize("forge", ["github"], indirect=True)
def test_only_uploads_are_fetched_and_those_left_out_are_named(rig, forge):
    add(rig.db, "issues", Issues(surface="shop"))
    uploads = f"{forge.site}/user-attachments"
    forge.github.uploads["assets/0a-1b"] = b"picture", "image/png"
    with closing(Site()) as other:
        links = [f"{uploads}/assets/0a-1b", f"{uploads}/files/1/gone%20now.log"]
        links += [
            f"{uploads}/files/1/../../../api/v3/meta",
            other.serve("/user-attachments/assets/1"),
        ]
        forge.label(number := forge.file_issue("Cards fail", " ".join(links)), "owner")
        forge.attach(number, "huge.log", bytes(EVENT_FILE_BYTES))
        forge.attach(number, "locked.log", b"Sign in", "text/html")
        (event,) = events(rig)
    assert files_of(rig, event) == {"0a-1b.png": b"picture"} and other.seen == []
    assert event.text.endswith("by the forge: gone now.log, huge.log, locked.log.)")


@pytest.mark.parametrize("forge", ["gitea"], indirect=True)
def test_of_two_parts_only_the_one_that_is_merged_last_closes_the_issue(rig, forge):
    add(rig.db, "issues", Issues(surface="shop", ci=False))
    forge.label(number := forge.file_issue("Cards and cash fail", ""), "owner")
    events(rig), rig.wait(seconds=2)
    with rig.on("T1") as (tx, whole):
        parts = [create_task(tx, 1, PRODUCER, spec(), whole).name for _ in range(2)]
    for name in parts:
        rig.deliver(add_file(name), name)
        forge.report(rig.tip, "success")
    assert [f"Part of #{number}." in pull["body"] for pull in forge.pulls()] == [True, True]
    for name in parts:
        rig.until(lambda name=name: has_line(rig, name))
        with rig.on(name) as (tx, task):
            request_merge(tx, task)
        rig.until(lambda name=name: rig.state(name) == "done")
    assert [f"Closes #{number}." in pull["body"] for pull in forge.pulls()] == [False, True]
    until(lambda: forge.call("GET", f"/issues/{number}")["state"] == "closed")


def has_line(rig, name):
    with rig.on(name) as (tx, task):
        return open_line(tx, task)


def test_a_comment_is_posted_once_and_is_no_event(rig, forge, tact):  # noqa: F811
    add(rig.db, "issues", Issues(surface="shop"))
    with rig.db.read() as tx:
        definition = comment_definition(tx, "shop")
    define(rig, definition, "comment")
    forge.label(number := forge.file_issue("Cards fail", ""), "owner")
    events(rig), rig.wait(seconds=2)
    if forge.kind == "gitea":
        offer(tact, "comment", text="Which card?")
        rig.tap("Send it")
        assert rig.told("the token must be able to write issues")
    save_token(rig.settings, Address(forge.site, forge.name), forge.issues_token)
    offer(tact, "comment", text="Which card?")
    assert f"{forge.name}/issues/{number}?" in rig.texts()[-1] and forge.comments(number) == []
    rig.tap("Send it")
    assert len(events(rig)) == 1 and forge.comments(number) == ["Which card?"]


def test_a_check_that_turns_red_on_the_base_is_one_event_until_it_passes(rig, forge, shop):
    add(rig.db, "issues", Issues(surface="shop"))
    counts = []
    for number, state in enumerate(("failure", "failure", "success", "failure")):
        commit = push_to(shop, "trunk", f"echo {number} > n; {COMMIT}")
        if forge.kind == "gitea":
            until(lambda c=commit: forge.call("GET", "/branches/trunk")["commit"]["id"] == c)
        forge.report(commit, state)
        counts.append(len(found := events(rig)))
    assert counts == [1, 1, 1, 2]
    assert found[1].title == "CI failed on trunk of surface shop: tests"
    assert commit[:12] in found[1].text and "2 of 9" in found[1].text


@pytest.mark.parametrize("forge", ["github"], indirect=True)
def test_a_job_that_passes_hides_no_failure_of_the_same_name(rig, forge):
    add(rig.db, "issues", Issues(surface="shop"))
    assert events(rig) == []
    for workflow, conclusion in enumerate(("failure", "success"), 1):
        forge.run_workflow(forge.there.tip("trunk"), workflow, conclusion, "push")
    assert [each.title for each in events(rig)] == ["CI failed on trunk of surface shop: build"]


@pytest.mark.parametrize("forge", ["github"], indirect=True)
def test_a_failure_on_hqs_own_merge_is_told_once(rig, forge):
    add(rig.db, "issues", Issues(surface="shop"))
    rig.ready()
    rig.tap("Merge")
    forge.report(forge.there.tip("trunk"), "failure")
    rig.until(rig.items)
    rig.run(hours=7)
    assert (len(rig.items()), events(rig)) == (1, [])


@pytest.mark.parametrize("forge", ["gitea"], indirect=True)
def test_from_an_issue_to_a_merged_pull_request_that_closes_it(rig, forge, shop, cli, tmp_path):  # noqa: F811
    cli("source", "add", "issues", "issues", "surface=shop", "seconds=1")
    forge.label(number := forge.file_issue("Cards fail", "Since Monday.", "stranger"), "colleague")
    events(rig), rig.wait(seconds=2)
    with rig.on("T1") as (tx, task):
        assert "Since Monday." in task_for_producer(tx, task.id, Handouts(tmp_path / "files"))
    rig.ready(name=rig.specify("T1"))
    assert f"Closes #{number}." in forge.pulls()[0]["body"]
    rig.tap("Merge")
    rig.until(lambda: rig.state() == "done")
    until(lambda: forge.call("GET", f"/issues/{number}")["state"] == "closed")
    assert on_base(shop, "cat pay.conf") == "accepted"
