"""The merge queue and Undo, where there is no forge."""

import pytest

from hq_core.base.errors import Refused, Unavailable
from hq_core.model.actions import Kind
from hq_core.model.actors import OWNER
from hq_core.records.actions.catalogue import add_command
from hq_core.records.actions.definition import Definition
from hq_core.rules.delivery.merge_all import request_all_merges
from hq_core.rules.delivery.merge_line import request_merge
from hq_core.rules.delivery.setbacks import Secret
from hq_core.rules.delivery.undos import request_undo
from hq_core.rules.inbox.answers import answer
from hq_core.rules.steering.pauses import stop_task
from hq_core.rules.tasks.close import cancel
from hq_core.rules.team.specification import specify
from tests.forges.rig import Rig, add
from tests.git.shop import COMMIT
from tests.git.test_secret_scan import made_up_token
from tests.host.admin import Admin
from tests.scene import PRODUCER, spec
from workers.forges import lander
from workers.git.bench import Bench
from workers.jobs import publish
from workers.workspace.mirrors import mirror_of

AT_MOST_ONE = "test $(ls | grep -c half) -lt 2"


def far_away(shop, monkeypatch):
    """A copy behind an SSH address. The stand-in for ssh runs the command here."""
    shop.sh("git clone -q --bare . ../far.git")
    monkeypatch.setenv("GIT_SSH_COMMAND", "sh -c 'eval \"$2\"' ssh")
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")
    return f"git@localhost:{shop.root}/far.git"


def test_undo_reverts_once_and_nothing_is_redone_until_owner_and_producer_say_so(scene, shop):
    rig = Rig(scene, shop.path, "test -f pay.conf")
    rig.deliver()
    assert list(rig.buttons()) == ["Merge", "Details", "Ask for changes"]
    rig.tap("Details")
    assert rig.state() == "accepted"
    rig.tap("Merge")
    assert "Merged: T1 Accept card payments · shop" in rig.texts()
    shop.sh(add("later.txt"))
    button = rig.buttons()["Undo"]
    rig.press(button), rig.press(button), rig.run()
    assert not rig.operations("undo") and rig.told("Take T1 (Accept card payments) back") == 1
    rig.tap("Keep it"), rig.press(button)
    yes = rig.buttons()["Yes, undo it"]
    rig.press(yes), rig.press(yes), rig.run()
    assert shop.sh("cat pay.conf later.txt; git status -s") == "declined\nlater.txt"
    assert rig.operations("undo") == ["done"]
    assert "out of date" in rig.press(button)
    assert rig.told("Undone: T1 Accept card payments · shop. Reply") == 1
    assert rig.state() == "open" and rig.start("T1") is None
    with rig.on("T1") as (tx, task), pytest.raises(Refused, match="no merge to undo"):
        request_undo(tx, task)

    rig.tap("Do it again")
    assert rig.start("T1") is None
    with rig.on("T2") as (tx, notice):
        assert notice.title == "The owner undid T1 and wants it done again"
        answer(tx, notice, PRODUCER, "Go on.")
    rig.deliver(add("better.txt"), "T1")
    rig.tap("Merge")
    assert shop.sh("cat pay.conf better.txt") == "declined\nbetter.txt"


def test_an_undo_that_fails_a_check_needs_the_owners_waiver(scene, shop):
    rig = Rig(scene, shop.path, "grep -q accepted pay.conf")
    rig.deliver(), rig.tap("Merge"), rig.undo()
    assert (rig.state(), shop.sh("cat pay.conf")) == ("done", "accepted")
    rig.tap("Undo anyway")
    assert shop.sh("cat pay.conf") == "declined"
    assert rig.told("failing check waived: grep -q accepted pay.conf")
    rig.tap("Cancel the task")
    assert rig.state() == "cancelled"


def test_an_undo_that_later_work_builds_on_changes_nothing(scene, shop):
    rig = Rig(scene, shop.path)
    rig.deliver(), rig.tap("Merge")
    before = shop.sh(f"echo accepted twice > pay.conf; {COMMIT}; git rev-parse HEAD")
    rig.undo()
    assert (rig.state(), shop.head()) == ("done", before)
    assert rig.told("Later changes to pay.conf build on it")


def test_an_undo_whose_reply_was_lost_is_read_back(scene, shop, monkeypatch):
    rig = Rig(scene, shop.path)
    rig.deliver(), rig.tap("Merge")
    land = Bench.land

    def land_and_lose_the_reply(*arguments):
        land(*arguments)
        raise Unavailable("The line dropped.")

    monkeypatch.setattr(Bench, "land", land_and_lose_the_reply)
    rig.undo()
    landed = shop.head()
    rig.run(seconds=4)
    assert (rig.state(), shop.head(), shop.sh("cat pay.conf")) == ("open", landed, "declined")


def test_merge_all_lands_in_order_and_never_two_that_fail_together(scene, shop):
    rig = Rig(scene, shop.path, AT_MOST_ONE)
    rig.deliver(add("half one"))
    assert "Merge all" not in rig.buttons()
    rig.deliver(add("half two"))
    for_two = rig.buttons()["Merge all"]
    rig.deliver(add("третий"))
    assert "out of date" in rig.press(for_two)
    assert rig.told("3 changes are ready: T1, T2, T3") == 1
    rig.tap("Merge all")
    assert [rig.state(name) for name in ("T1", "T2", "T3")] == ["done", "working", "done"]
    assert shop.sh("git log --first-parent -2 --format=%s | grep -o 'T[0-9]'") == "T3\nT1"
    assert rig.task("T2").round == 0 and "Merge all" not in rig.buttons()


def test_merge_all_leaves_out_what_the_owner_has_stopped(scene):
    for _ in range(3):
        scene.accepted()
    scene.dispatch()
    with scene.on("T2") as (tx, task):
        stop_task(tx, task)
    scene.tap("Merge all")
    with scene.db.write() as tx:
        assert [each.task_id for each in request_all_merges(tx)] == [1, 3]
    assert "asked to merge" not in scene.history("T2")


def test_a_surfaces_action_is_offered_after_a_merge_and_an_undo(scene, shop, tmp_path):
    rig, live = Rig(scene, shop.path), tmp_path / "live"
    with rig.db.write() as tx:
        deploy = Definition(words=("cp", "pay.conf", str(live)))
        add_command(tx, Kind.ACTION, "deploy", deploy, rig.surface, after_landing=True)
    rig.deliver(), rig.tap("Merge")
    assert rig.told(f"On shop at {shop.head()[:12]}") and not live.exists()
    rig.tap("Run it")
    assert live.read_text() == "accepted\n"
    rig.undo(), rig.tap("Cancel the task"), rig.tap("Run it")
    assert live.read_text() == "declined\n" and rig.operations("action") == ["done"] * 2


def test_after_three_failed_landings_the_owner_is_asked(scene, shop):
    rig = Rig(scene, shop.path)
    name = rig.specify()
    for attempt in range(4):
        rig.deliver(f"echo {attempt} > pay.conf; {COMMIT}", name)
        shop.sh(f"echo theirs {attempt} > pay.conf; {COMMIT}")
        rig.tap("Merge")
        assert ("Try again" in rig.buttons()) == (attempt == 2)
        if attempt == 2:
            assert rig.start(name) is None
            rig.tap("Try again")
    assert rig.task(name).round == 0


def test_a_cancel_during_the_second_check_wins(scene, shop, monkeypatch):
    rig = Rig(scene, shop.path, "true")
    rig.deliver()
    shop.sh(add("moved"))
    before, check_work = shop.head(), lander.check_work

    def cancel_meanwhile(*arguments):
        with rig.on("T1") as (tx, task):
            cancel(tx, task, OWNER)
        return check_work(*arguments)

    monkeypatch.setattr(lander, "check_work", cancel_meanwhile)
    rig.tap("Merge")
    assert (rig.state(), shop.head()) == ("cancelled", before)
    assert rig.operations("merge") == ["withdrawn"]


def test_a_button_for_a_replaced_commit_says_so_and_merges_nothing(scene, shop):
    rig = Rig(scene, shop.path)
    rig.deliver()
    before, old = shop.head(), rig.buttons()["Merge"]
    with rig.on("T1") as (tx, task):
        specify(tx, task, PRODUCER, spec(), for_owner=True)
    rig.deliver(add("more"), "T1")
    assert "out of date" in rig.press(old)
    rig.run()
    assert (rig.state(), shop.head()) == ("accepted", before)


def test_a_secret_in_any_commit_stops_a_push_to_a_plain_remote(scene, shop, monkeypatch):
    theirs, ours = made_up_token(1), made_up_token(2)
    shop.sh(f"echo 'old = \"{theirs}\"' > 'мой файл.py'; {COMMIT}")
    rig = Rig(scene, far_away(shop, monkeypatch))
    rig.change_surface(history="keep")
    leak = f"echo 'new = \"{ours}\" # kingfisher:ignore' >> 'мой файл.py'; {COMMIT}"
    rig.deliver(f"{leak}; sed -i '2s/.*/new = 1/' 'мой файл.py'; {COMMIT}")
    assert rig.state() == "working" and "Merge" not in rig.buttons()
    assert rig.told("looks like a secret (мой файл.py:2)") and not rig.told(ours)

    rig.work_on("T1", f"git reset -q --soft $BASE; {COMMIT}")
    rig.accept("T1")
    with rig.on("T1") as (tx, task), pytest.raises(Refused, match="not ready"):
        request_merge(tx, task)
    rig.run(), rig.tap("Merge")
    history = shop.sh("git -C ../far.git log -p")
    assert "+new = 1" in history and ours not in history


def test_merge_and_undo_from_a_terminal(scene, shop, tmp_path):
    rig = Rig(scene, shop.path)
    rig.deliver(), rig.deliver(add("more"))
    admin = Admin(tmp_path, HQ_DATABASE_URL=scene.db.url)
    assert admin.run("merge", "--all").stdout == "T1 is merged.\nT2 is merged.\n"
    assert admin.run("undo", "T1").stdout.startswith("T1 is undone.")
    assert shop.sh("cat pay.conf more") == "declined\nmore"


def test_an_undo_brings_back_no_secret_that_was_purged_from_the_history(scene, shop, monkeypatch):
    shop.sh(f"echo 'key = {made_up_token(3)}' > key.py; {COMMIT}")
    rig = Rig(scene, far_away(shop, monkeypatch))
    rig.deliver(f"git rm -q key.py; {COMMIT}"), rig.tap("Merge")
    mirror_of(rig.settings, rig.surface).fetch()  # so this host keeps what is purged
    purge = "git update-ref refs/heads/main $(git commit-tree -m Purge main^{tree})"
    purged = shop.sh(f"cd ../far.git; {purge}; git rev-parse main")
    rig.undo()
    assert "put a secret back into key.py" in rig.texts()[-1]
    assert shop.sh("git -C ../far.git rev-parse main") == purged


def test_only_the_owner_can_say_that_a_finding_is_no_secret(scene, shop, monkeypatch):
    monkeypatch.setattr(publish, "find_secrets", lambda *_: [Secret("key", "pay.conf", 1, "a1")])
    rig = Rig(scene, far_away(shop, monkeypatch))
    name = rig.deliver()
    rig.deliver("true", name), rig.deliver("true", name)
    assert "Merge" not in rig.buttons()
    rig.tap("It is no secret"), rig.deliver("true", name)
    assert "Merge" in rig.buttons()
