"""A forge's issues and CI as a source, and comments as an action."""

import pytest
from sqlalchemy import select

from hq_core.model.sources import OutsideEvent
from hq_core.records.actions.ready_made import comment_definition
from hq_core.records.sources.issues import Issues
from tests.forges.test_contract import on_base, push_to
from tests.git.shop import COMMIT
from tests.host.processes import until
from tests.mail.conftest import define, offer
from tests.sources.conftest import add
from tests.standins.model import agreeable_producer, specify
from tests.talk.conftest import tact  # noqa: F401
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
def test_a_failure_on_hqs_own_merge_is_told_once(rig, forge):
    add(rig.db, "issues", Issues(surface="shop"))
    rig.ready()
    rig.tap("Merge")
    forge.report(forge.there.tip("trunk"), "failure")
    rig.until(rig.items)
    rig.run(hours=7)
    assert (len(rig.items()), events(rig)) == (1, [])


@pytest.mark.parametrize("forge", ["gitea"], indirect=True)
def test_from_an_issue_to_a_merged_pull_request_that_closes_it(world, forge, shop):
    def producer(talk):
        if talk.items == [("T1", "inbox")]:
            yield specify("T1")
        else:
            yield from agreeable_producer(talk)

    world.model.producer = producer
    world.start()
    with_token = forge.url.replace("://", f"://{forge.token}@")
    world.hq("surface", "add", "shop", with_token, "--check", "test -s pay.conf")
    world.hq("source", "add", "issues", "issues", "surface=shop", "seconds=1")
    world.await_output("HQ is up")
    forge.label(number := forge.file_issue("Cards fail", "Since Monday.", "stranger"), "colleague")
    (pull,) = world.wait(forge.pulls)
    assert f"Closes #{number}." in pull["body"]
    forge.report(pull["head"]["sha"], "success")
    world.tap("Merge")
    world.await_state("done")
    world.wait(lambda: forge.call("GET", f"/issues/{number}")["state"] == "closed")
    assert on_base(shop, "cat pay.conf") == "accepted"
    assert "Since Monday." in world.model.tacts[0].opening
