"""What a landing leaves in the base's history."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from hq_core.base.errors import Unavailable
from hq_core.records.delivery.snapshots import work_of
from hq_core.records.delivery.submissions import submission_of
from hq_core.rules.steering import takeover
from tests.forges.rig import Rig, add
from tests.forges.test_contract import on_base, push_to
from tests.forges.test_plain_git import far_away
from tests.git.shop import COMMIT, FIX, Shop, sh
from tests.git.test_secret_scan import made_up_token
from workers.git.bench import Bench
from workers.git.handover import give, take_back
from workers.git.mirror import Mirror
from workers.workspace.mirrors import mirror_of

OLGA = "git config --global user.name Olga; git config --global user.email olga@example.com"
SIGNS = """ssh-keygen -qt ed25519 -N '' -f ../key; git config {0} gpg.format ssh
    git config {0} user.signingkey "$PWD/../key"; git config {0} commit.gpgsign yes
    echo "* $(cat ../key.pub)" > ../signers
    git config {0} gpg.ssh.allowedSignersFile "$PWD/../signers" """
DETOUR = f"{add('scratch.bin')}; git rm -q scratch.bin; {FIX}"
BY_HAND = "echo mine > mine; git add -A; git commit -qm 'By hand' --author 'Vera <v@example.com>'"


def test_a_task_lands_as_one_signed_commit_in_the_owners_name_and_so_does_its_undo(scene, shop):
    shop.sh(f"{OLGA}; {SIGNS.format('--local')}")
    rig, before = Rig(scene, shop.path), shop.head()
    rig.deliver(DETOUR), rig.tap("Merge")
    assert shop.sh("git log -1 --format='%P %an %cn %G? %s'") == (
        f"{before} Olga Olga G Accept card payments (T1)"
    )
    assert "scratch.bin" not in shop.sh("git rev-list --objects --all")
    landed = shop.head()
    rig.undo()
    assert shop.sh("git log -1 --format='%P %G? %B'").startswith(
        f"{landed} G Undo: Accept card payments (T1)\n\nThis reverts {landed}"
    )
    assert shop.sh("git fsck --unreachable") == ""


def test_a_key_that_cannot_sign_holds_the_merge_up(scene, shop):
    shop.sh(f"{OLGA}; {SIGNS.format('--global')}; mv ../key ../away")
    rig, before = Rig(scene, shop.path), shop.head()
    rig.deliver("echo accepted > pay.conf; git commit -qam Fix --no-gpg-sign"), rig.tap("Merge")
    assert rig.told("could not sign") and shop.head() == before
    shop.sh("mv ../away ../key")
    rig.tap("Merge")
    assert shop.sh("git log -1 --format=%G?") == "G"


@pytest.mark.skipif(not shutil.which("gpg"), reason="needs GnuPG")
def test_gpg_finds_the_key_by_a_name_that_is_not_ascii(shop, monkeypatch):
    with tempfile.TemporaryDirectory() as home:  # short enough for the agent's socket
        monkeypatch.setenv("GNUPGHOME", home)
        shop.sh("git config user.name Ольга; git config user.email o@example.com")
        shop.sh("git config commit.gpgsign true")
        new_key = "--batch --passphrase '' --quick-gen-key 'Ольга <o@example.com>' ed25519"
        try:
            shop.sh(f"gpg --utf8-strings {new_key}")
            shop.mirror = Mirror(shop.mirror.folder, str(shop.path), "main")
            shop.land(shop.work())
            assert shop.sh("git log -1 --format='%an %G?'") == "Ольга G"
        finally:
            shop.sh("gpgconf --kill gpg-agent")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_root_runs_a_users_signing_program_as_that_user():
    root = Path(tempfile.mkdtemp())
    try:
        shop = Shop(root)
        (root / "sign").write_text(f'#!/bin/sh\nid -u > {root}/who; exec ssh-keygen "$@"\n')
        shop.sh(f"{SIGNS.format('--local')}; git config gpg.ssh.program {root}/sign")
        shop.sh("chmod 755 .. ../sign; chown -R nobody ..")
        shop.land(shop.work())
        assert shop.sh("cat ../who") == shop.sh("id -u nobody")
    finally:
        shutil.rmtree(root)


def test_history_keep_lands_the_roles_commits_under_a_merge(scene, shop):
    rig, before = Rig(scene, shop.path), shop.head()
    rig.change_surface(history="keep")
    rig.deliver(DETOUR), rig.tap("Merge")
    assert shop.sh("git log -1 --format=%P/%B") == f"{before} {rig.tip}/Accept card payments (T1)"
    rig.undo()
    assert shop.sh("cat pay.conf") == "declined"


def test_a_landing_whose_reply_was_lost_is_found_under_later_commits(scene, shop, monkeypatch):
    rig, land = Rig(scene, shop.path), Bench.land

    def land_and_lose_the_reply(*arguments):
        land(*arguments)
        raise Unavailable("The line dropped.")

    monkeypatch.setattr(Bench, "land", land_and_lose_the_reply)
    rig.deliver(), rig.tap("Merge")
    later = shop.sh(f"{add('later')}; git rev-parse HEAD")
    rig.run(seconds=4)
    assert (rig.state(), shop.head()) == ("done", later)
    monkeypatch.setattr(Bench, "land", land)
    rig.undo()
    assert shop.sh("cat pay.conf later") == "declined\nlater"


def test_a_landing_that_a_rebase_replaced_can_be_undone(scene, shop):
    rig = Rig(scene, shop.path)
    rig.deliver(), rig.tap("Merge")
    shop.sh("git commit -q --amend -m Reworded; git reflog expire --expire=now --all")
    shop.sh("git gc -q --prune=now")
    rig.undo()
    assert shop.sh("cat pay.conf") == "declined"


def test_neither_a_file_nor_a_secret_that_was_removed_reaches_a_remote(scene, shop, monkeypatch):
    rig = Rig(scene, far_away(shop, monkeypatch))
    rig.deliver(f"echo 'key = \"{made_up_token(4)}\"' > key.py; {COMMIT}; rm key.py; {FIX}")
    rig.tap("Merge")
    assert rig.state() == "done"
    assert "key.py" not in shop.sh("git -C ../far.git rev-list --objects --all")


@pytest.mark.parametrize("afterwards", [add("more"), "git rebase -qf $BASE"])
def test_the_owners_own_commits_are_kept_and_the_roles_around_them_are_not(scene, shop, afterwards):
    rig, folder = Rig(scene, shop.path), shop.root / "by hand"
    rig.deliver(DETOUR)
    mirror = mirror_of(rig.settings, rig.surface)
    with rig.on("T1") as (tx, task):
        takeover.take(tx, task)
        work = work_of(tx, submission_of(tx, task).snapshot)
    give(work, mirror, "task", folder)
    sh(folder, BY_HAND)
    work = take_back(folder, mirror, work.base)
    with rig.on("T1") as (tx, task):
        takeover.release(tx, task, work, "")
    rig.deliver(f"{afterwards}; {add('other.bin')}; git rm -q other.bin; {COMMIT}", "T1")
    rig.tap("Merge")
    title = "HQ: Accept card payments (T1)"
    assert shop.sh("git log --topo-order -4 --format='%an: %s'").splitlines() == [
        *(title, title, "Vera: By hand", title)
    ]
    assert ".bin" not in shop.sh("git rev-list --objects main")
    assert shop.sh("cat pay.conf mine") == "accepted\nmine"


def test_a_pull_request_holds_one_commit_however_it_is_merged(rig, forge, shop):
    shop.sh(f"{OLGA}; {SIGNS.format('--global')}")
    rig.ready(DETOUR)
    rig.reopen()
    pull = rig.ready(add("more"), "T1")
    log = "git log --format='%an %G? %s' origin/trunk.."
    assert on_base(shop, log, pull.branch) == "Olga G Accept card payments (T1)"
    forge.merge(pull.number, "merge")
    rig.until(lambda: rig.state() == "done")
    assert "scratch.bin" not in on_base(shop, "git rev-list --objects HEAD")


def test_a_forge_is_not_asked_to_squash_a_persons_commit(rig, forge, shop):
    theirs = push_to(shop, rig.ready(DETOUR).branch, BY_HAND)
    rig.until(lambda: rig.state() == "review"), rig.reopen()
    rig.ready(f"{add('other.bin')}; git rm -q other.bin; {add('more')}", "T1")
    rig.tap("Merge"), rig.until(lambda: rig.state() == "done")
    history = on_base(shop, "git rev-list --objects HEAD")
    assert theirs in history and "more" in history and ".bin" not in history


def test_a_renamed_file_counts_once_with_only_its_changed_lines(shop):
    shop.sh(f"seq 60 > 'old\tname'; seq 100 160 > same; {COMMIT}")
    work = shop.work(f"mv old* 'новое'; echo 61 >> 'новое'; mv same moved; {FIX}")
    with shop.bench(work) as bench:
        change = bench.change()
    assert (change.paths, change.added, change.removed) == (["moved", "pay.conf", "новое"], 2, 1)
