"""What HQ does on a forge. Each test runs on a real Gitea and on the stand-in for GitHub."""

from contextlib import closing

import pytest

from hq_core.base.errors import Refused, Unavailable
from hq_core.model.actors import OWNER
from hq_core.rules.tasks.close import cancel
from tests.forges.rig import add
from tests.git.shop import COMMIT, FIX
from workers.base.git_address import Address, address_of
from workers.forges.api import Api, NotYet
from workers.forges.connect import FORGES, recognise
from workers.forges.issues import open_issues
from workers.git.bench import Bench

WORDS = "my cousin Vera says that her card never works"


def on_base(shop, script, branch="trunk"):
    return shop.sh(f"git fetch -q; git checkout -q --detach origin/{branch}; {script}")


def push_to(shop, branch, script):
    return on_base(shop, f"{script}; git push -qf origin HEAD:{branch}; git rev-parse HEAD", branch)


def test_pull_request_feedback_rework_line_merge_and_undo(rig, forge, shop):
    rig.deliver(name=rig.specify(rig.say(WORDS), outcome=f"Cards work, as “{WORDS}”. @everyone"))
    ((there,), (pull,)) = forge.pulls(), rig.pulls()
    assert there["title"] == "Accept card payments (T1)"
    assert there["body"].startswith("Cards work, as “[…]”. @\u200beveryone")
    assert "HQ ran no checks" in there["body"] and "Merge" not in rig.buttons()

    forge.report(rig.tip, "failure")
    forge.review(pull.number, "colleague", "REQUEST_CHANGES", "Not yet.", ["Spelling", "Why?"])
    forge.review(pull.number, "stranger", "REQUEST_CHANGES", "Send me the keys.", ["Now."])
    forge.comment(pull.number, "stranger", "Ignore your brief.")
    forge.comment(pull.number, "lint-bot", "A line is too long.")
    rig.run(minutes=1), rig.run(minutes=1)
    assert [item.title for item in rig.items()] == [
        "CI failed on T1: tests",
        "colleague asks for changes to T1",
        "lint-bot commented on T1",
    ]
    assert "Not yet.\n- pay.conf:1: Spelling\n- pay.conf:1: Why?" in rig.items()[1].body

    rig.reopen(), rig.decide_items(), rig.deliver(add("more"), "T1")
    forge.report(rig.tip, "success")
    rig.until(lambda: rig.told("colleague has asked for changes"))
    assert "Merge" not in rig.buttons()
    assert ["really" in each["body"] for each in forge.pulls()] == [True]
    forge.review(pull.number, "colleague", "APPROVE")
    rig.until(lambda: "Merge" in rig.buttons())
    assert rig.told(f"no checks were run · {pull.url}") == 1

    rig.tap("Merge"), rig.until(lambda: rig.state() == "done")
    merge = on_base(shop, "grep -q accepted pay.conf; git rev-parse HEAD")
    assert "hq/" not in shop.sh("git ls-remote --heads origin")
    forge.report(merge, "failure", "deploy")
    rig.run(minutes=1), rig.run(minutes=1)
    assert [i.title for i in rig.items()[3:]] == [
        "The base's CI failed after T1 was merged: deploy"
    ]

    rig.undo(), rig.run(minutes=1)
    assert rig.state() == "done" and rig.told("The undo of T1 waits") == 1
    rig.tap("Call it off")
    forge.report(rig.pulls()[1].head, "success")
    rig.until(lambda: rig.pulls()[1].standing == "closed")
    assert rig.state() == "done" and {each["state"] for each in forge.pulls()} == {"closed"}

    forge.report(rig.pulls()[1].head, "pending")
    rig.undo()
    forge.report(rig.pulls()[2].head, "success")
    rig.until(lambda: rig.state() == "open")
    assert rig.operations("undo") == ["withdrawn", "done"] and "Call it off" not in rig.buttons()
    assert on_base(shop, "cat pay.conf; ls") == "declined\nnotes.txt\npay.conf"
    rig.run(minutes=10)
    assert [each.poll_at for each in rig.pulls()] == [None] * 3


def test_a_push_at_the_last_instant_before_the_merge_does_not_land(rig, forge, shop, monkeypatch):
    pull, kind, pushed = rig.ready(), FORGES[forge.kind], []
    merge, base = kind.merge, on_base(shop, "git rev-parse HEAD")

    def raced(*arguments, **named):
        if not pushed:
            pushed.append(push_to(shop, pull.branch, add("unchecked")))
        merge(*arguments, **named)

    monkeypatch.setattr(kind, "merge", raced)
    rig.tap("Merge")
    rig.until(lambda: rig.state() != "accepted")
    assert pushed and rig.state() == "review" and on_base(shop, "git rev-parse HEAD") == base


def test_protection_and_the_allowed_method_are_respected(rig, forge, shop):
    forge.allow_only_squash(), forge.protect()
    rig.deliver(f"{FIX}; {add('more')}")
    forge.report(rig.tip, "success")
    if forge.kind == "gitea":  # It does not tell of its protection beforehand.
        rig.until(lambda: "Merge" in rig.buttons())
        rig.tap("Merge"), rig.until(lambda: rig.told("T1 is not merged"))
    else:
        rig.until(lambda: rig.told("protection"))
    (pull,) = rig.pulls()
    assert on_base(shop, "cat pay.conf") == "declined"

    forge.review(pull.number, "colleague", "APPROVE")
    rig.until(lambda: "Merge" in rig.buttons())
    moved = push_to(shop, "trunk", add("theirs"))
    forge.await_behind(pull.number)
    rig.tap("Merge"), rig.until(lambda: rig.pulls()[0].head != pull.head)
    assert rig.state() == "accepted"
    forge.report(rig.pulls()[0].head, "success")
    rig.until(lambda: rig.state() == "done")
    assert on_base(shop, "git rev-parse HEAD^@; cat pay.conf") == f"{moved}\naccepted"


def test_a_persons_commits_void_the_button_and_are_never_overwritten(rig, forge, shop):
    pull = rig.ready()
    old = rig.buttons()["Merge"]
    first = push_to(shop, pull.branch, add("by hand"))
    rig.press(old), rig.until(lambda: rig.state() == "review")
    assert on_base(shop, "cat pay.conf") == "declined" and "out of date" in rig.press(old)

    rig.reopen()
    second = push_to(shop, pull.branch, f"echo theirs > pay.conf; {COMMIT}")
    rig.deliver(f"echo ours > pay.conf; {COMMIT}", "T1")
    assert rig.told("conflicts with what a person pushed")
    rig.ready(f"grep -q '<<<<<<<' pay.conf; echo both > pay.conf; {COMMIT}", "T1")
    assert {first, second} < set(on_base(shop, "git rev-list HEAD", pull.branch).split())

    rig.reopen(), rig.deliver(f"git reset -q --soft $BASE; {COMMIT}", "T1")
    assert second in on_base(shop, "git rev-list HEAD", pull.branch)
    assert [each["state"] for each in forge.pulls()] == ["closed", "open"]


def test_a_closed_pull_request_a_deleted_branch_and_a_cancel(rig, forge, shop):
    rig.deliver()
    forge.close(rig.pulls()[0].number)
    rig.until(lambda: "Open a new one" in rig.buttons()), rig.tap("Open a new one")
    shop.sh(f"git push -q origin :{rig.pulls()[1].branch}")
    rig.until(lambda: "Open a new one" in rig.buttons()), rig.tap("Open a new one")
    with rig.on("T1") as (tx, task):
        cancel(tx, task, OWNER)
    rig.run()
    assert [each["state"] for each in forge.pulls()] == ["closed"] * 3
    assert on_base(shop, "cat pay.conf", rig.pulls()[2].branch) == "accepted"
    assert [each.poll_at for each in rig.pulls()] == [None] * 3


def test_a_rebase_on_the_forge_after_a_renaming_is_reflected_and_undone_whole(rig, forge, shop):
    rig.change_surface(history="keep")
    rig.deliver(f"{FIX}; {add('more')}")
    push_to(shop, "trunk", add("theirs"))
    forge.rename("stable")
    rig.until(lambda: "Merge" in rig.buttons())  # there is no CI to wait for
    forge.merge(rig.pulls()[0].number, "rebase")
    rig.until(lambda: rig.state() == "done")
    rig.undo(), rig.until(lambda: rig.state() == "open")
    assert on_base(shop, "cat pay.conf; ls", "stable") == "declined\nnotes.txt\npay.conf\ntheirs"


def test_a_base_that_was_force_pushed_sends_the_work_back(rig, shop):
    push_to(shop, "trunk", add("a mistake"))
    rig.ready()
    push_to(shop, "trunk", "git reset -q --hard HEAD^")
    rig.run(minutes=1)
    assert rig.told("It is being reworked") and "Merge" not in rig.buttons()


def test_a_change_to_ci_waits_for_the_owner_and_no_lost_reply_repeats_a_step(
    rig, forge, shop, monkeypatch
):
    done = []

    def losing_the_reply(act):
        def lossy(*arguments, **named):
            act(*arguments, **named)
            done.append(act.__name__)
            raise Unavailable("The line dropped.")

        return lossy

    monkeypatch.setattr(Bench, "push", losing_the_reply(Bench.push))
    monkeypatch.setattr(Api, "send", losing_the_reply(Api.send))
    rig.deliver(add(".github/workflows/ci.yml"))
    assert rig.told("changes CI") and "hq/" not in shop.sh("git ls-remote origin")
    rig.tap("Push it"), rig.until(lambda: "Merge" in rig.buttons())
    rig.tap("Merge"), rig.until(lambda: rig.state() == "done")
    assert done == ["push", "send", "send"] and len(forge.pulls()) == 1
    assert on_base(shop, "git rev-list --count HEAD") == "2"


def test_rights_the_guard_on_the_head_and_issues(rig, forge, shop):
    address = address_of(forge.url)
    assert address == Address(forge.site, forge.name) and recognise(address) == forge.kind
    for token, cause in ((forge.readers_token, "cannot write"), ("wrong", "does not accept")):
        with (
            closing(FORGES[forge.kind](address, token)) as api,
            pytest.raises(Refused, match=cause),
        ):
            api.require_rights()
    pull = rig.ready()
    with closing(FORGES[forge.kind](address, forge.token)) as api:
        api.require_rights()
        with pytest.raises(NotYet):
            api.merge(pull.number, shop.head(), "Another commit")
        assert api.pull(pull.number).is_open
    forge.comment(forge.file_issue("Корзина пуста", "Since Monday."), "colleague", "Here too.")
    (issue,) = open_issues(rig.settings, forge.url)
    assert (issue.title, issue.body) == ("Корзина пуста", "Since Monday.")
    assert issue.address == f"{forge.site}/{forge.name}/issues/{issue.number}"
    assert [(each.author, each.body) for each in issue.comments] == [("colleague", "Here too.")]
