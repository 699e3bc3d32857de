import io
import os
from dataclasses import replace

import pytest

from hq_core.base import limits
from hq_core.base.errors import Refused
from hq_core.records.delivery.findings import blocks_submission, describe_problems
from hq_core.records.delivery.packs import Pack
from tests.git.shop import COMMIT, FIX, inside, sh
from workers.git.bench import Bench
from workers.git.clone import Clone


def test_an_untouched_clone_is_no_work(shop):
    work = shop.clone().snapshot("Nothing")
    assert (work.base, work.head, work.tip, work.packs) == (*[shop.head()] * 3, ())


def test_a_clone_tells_nothing_of_the_location_and_cannot_write_the_mirror(shop):
    clone = shop.clone()
    assert inside(clone, "git remote; git status --short; grep -rl лавка .git || :") == ""
    inside(clone, f"! touch {clone.mounts[0].target}/x 2>/dev/null")


def test_work_comes_back_exactly_and_keeps_its_tip(shop):
    clone = shop.clone()
    inside(clone, f"{FIX}; rm notes.txt; echo x > '-новый \"файл\"'; ln -s /etc/passwd link")
    inside(clone, "echo x > a.log; echo x > b.log; git add -f b.log; chmod +x pay.conf")
    status = inside(clone, "git status --short")
    before = sh(clone.path, "find .git -type f -exec sha1sum {} +")
    work = clone.snapshot("--one\n'quoted'")
    assert sh(clone.path, "find .git -type f -exec sha1sum {} +") == before
    assert work.head != work.tip == clone.snapshot("Another message").tip

    again = shop.clone(work)
    assert inside(again, "git status --short") == status
    assert not (again.path / "a.log").exists()
    assert again.snapshot("Later").tip == work.tip
    assert inside(shop.clone(replace(work, head=work.tip)), "git status --short") == ""


DIVERGE = f"git checkout -qb side HEAD~; echo other > pay.conf; {COMMIT}"
STATES = {
    "detached": "git checkout -q --detach",
    "another branch": "git checkout -qb other",
    "orphan": "git checkout -q --orphan other; git commit -qm root; git branch -M hq/t1",
    "stale lock": "touch .git/index.lock .git/HEAD.lock",
    "merge": f"{DIVERGE}; git merge hq/t1 || :",
    "rebase": f"{DIVERGE}; git rebase hq/t1 || :",
    "no .git": "rm -rf .git",
    "new .git": "rm -rf .git; git init -q",
    ".git is a link": "rm -rf .git; ln -s /etc .git",
    "no objects": "rm -rf .git/objects/??",
    "broken config": "echo '[[[' > .git/config",
    "broken index": "echo junk > .git/index",
    "hidden change": "git update-index --assume-unchanged pay.conf",
    "filter": "git config filter.x.clean 'echo forged'; echo '* filter=x' > .git/info/attributes",
    "fsmonitor": "git config core.fsmonitor 'sleep 100'",
    "malformed commit": "git update-ref HEAD $(git cat-file commit HEAD | sed 's/<.*>//' | "
    "git hash-object -wt commit --literally --stdin)",
    "pipe": "mkfifo pipe",
}


@pytest.mark.parametrize("state", STATES)
def test_files_are_saved_whatever_the_agent_leaves(shop, state):
    work = shop.work(f"{FIX}; {STATES[state]}; echo last > pay.conf; echo new > new.txt")
    assert shop.changed(work) == ["new.txt", "pay.conf"]
    assert (shop.clone(work).path / "pay.conf").read_text() == "last\n"


@pytest.mark.parametrize("then", [":", "git -C lib add a; git -C lib commit -qm a", "commit"])
def test_a_nested_repository_is_saved_as_files(shop, then):
    if then == "commit":
        then = f"git -C lib add a; git -C lib commit -qm a; {COMMIT}"
    identity = "export EMAIL=a@example.com GIT_AUTHOR_NAME=a GIT_COMMITTER_NAME=a"
    nested = "git init -q lib; git init -q lib/deep; touch lib/a lib/a.log lib/deep/b"
    work = shop.work(f"{identity}; {nested}; {then}")
    assert shop.changed(work) == ["lib/a", "lib/deep/b"]
    assert shop.clone(work).snapshot("Again").tip == work.tip


@pytest.mark.parametrize("then", [":", COMMIT, f"{COMMIT}; git rm -q .env; {COMMIT}"])
def test_a_kept_out_file_is_in_no_commit_that_leaves(shop, then):
    clone = shop.clone()
    inside(clone, f"{FIX}; echo canary > .env; echo canary > notes.txt; {then}; touch new")
    clone.keeper.keep_out(["./.env", "notes.txt", "absent"])
    work = clone.snapshot("Save")
    assert sorted(work.findings.get("test_only", ())) == (
        [] if then == ":" else [".env", "notes.txt"]
    )
    assert shop.changed(work) == ["new", "pay.conf"]
    everything = inside(shop.clone(work), "git cat-file --batch-all-objects --batch | tr -d '\\0'")
    assert "accepted" in everything
    assert "canary" not in everything
    assert clone.snapshot("Again").tip == work.tip


def test_what_is_committed_in_a_folder_that_setup_made_stays_and_the_rest_is_named(shop):
    clone = shop.clone()
    inside(clone, "mkdir config; touch -d yesterday config/generated")
    clone.keeper.keep_out(made_by_setup=["config"])
    inside(clone, "cd config; touch fees staged; touch -d tomorrow forgotten; git add -f fees")
    inside(clone, "git commit -qm Fees; git add -f config/staged")
    work = clone.snapshot("Fees")
    assert shop.changed(work) == ["config/fees", "config/staged"]
    assert work.findings == {"passed_over": ["config/forgotten"]}
    assert not blocks_submission(work)


def test_a_change_to_a_test_only_file_is_named(shop):
    work = shop.work("touch -d tomorrow .env; touch -d yesterday .key", [".env", ".key"])
    assert work.tip == work.base
    assert describe_problems(work, "hq/t1").endswith("will not see them: .env.")


STRAYS = {
    "echo x > locked; chmod 0 locked": {"unreadable": ["locked"]},
    "echo x >> notes.txt; chmod 0 notes.txt": {"unreadable": ["notes.txt"]},
    "mkdir shut; touch shut/a; chmod 0 shut": {"unreadable": ["shut/"]},
    "head -c 2M /dev/urandom > core": {"too_large": ["core"]},
    "truncate -s 2M notes.txt": {"too_large": ["notes.txt"]},
    "ln -s pay.conf .gitmodules": {"rejected": [".gitmodules"]},
    "mkdir .GIT; touch .GIT/a": {"rejected": [".GIT/a"]},
}


@pytest.mark.parametrize("stray", STRAYS)
def test_a_stray_file_is_named_and_all_else_is_saved(shop, monkeypatch, stray):
    monkeypatch.setattr(limits, "BUNDLE_BYTES", limits.MIB)
    work = shop.work(f"{FIX}; touch new; {stray}")
    assert work.findings == STRAYS[stray]
    assert blocks_submission(work)
    assert next(iter(work.findings.values()))[0] in describe_problems(work, "hq/t1")
    assert shop.changed(work) == ["new", "pay.conf"]
    assert inside(shop.clone(work), "git log -1 --format=%s; git status -s") == "change\n?? new"


def test_files_in_a_locked_folder_do_not_count_as_deleted(shop):
    work = shop.work(f"mkdir shut; touch shut/a; {COMMIT}; chmod 0 shut")
    assert shop.changed(work) == ["shut/a"]
    assert "shut/a" in work.findings["unreadable"]


def test_a_file_that_spoils_the_pack_costs_no_commit(shop):
    modules = r"printf '[submodule \"a\"]\npath = a\nurl = -x\n' > .gitmodules"
    work = shop.work(f"{FIX}; {modules}")
    assert work.findings == {"rejected": [".gitmodules"]}
    assert shop.changed(work) == ["pay.conf"]


def test_files_are_saved_when_a_commit_is_past_the_limit(shop, monkeypatch):
    monkeypatch.setattr(limits, "BUNDLE_BYTES", limits.MIB)
    clone = shop.clone()
    inside(clone, FIX)
    sound = clone.snapshot("Small")
    inside(clone, f"head -c 2M /dev/urandom > big; touch new; {COMMIT}")
    work = clone.snapshot("Big")
    assert (work.head, shop.changed(work)) == (sound.head, ["new", "pay.conf"])
    assert "larger than 1 MiB" in describe_problems(work, "hq/t1")
    assert blocks_submission(work)
    inside(clone, "git rm -q big; git commit -q --amend --no-edit")
    assert clone.snapshot("Mended").findings == {}


def test_earlier_snapshots_do_not_count_against_the_limit(shop, monkeypatch):
    monkeypatch.setattr(limits, "BUNDLE_BYTES", limits.MIB)
    clone = shop.clone()
    for _ in range(3):
        (clone.path / "video").write_bytes(content := os.urandom(600 * limits.KIB))
        work = clone.snapshot("Video")
        assert work.findings == {}
        assert sum(pack.size for pack in work.packs) <= limits.MIB
        assert (shop.clone(work).path / "video").read_bytes() == content


def test_each_object_is_stored_once_across_snapshots_runs_and_a_moved_base(shop):
    clone = shop.clone()
    inside(clone, "head -c 3M /dev/urandom > video")
    for step in ("echo 1 > a", COMMIT, "git gc -q", "git commit --amend -qm b", "echo >> video"):
        inside(clone, step)
        work = clone.snapshot("Step")
    assert clone.snapshot("Nothing new") == work
    shop.sh(f"touch newer; {COMMIT}")
    successor = shop.clone(work)
    successor.merge_in(shop.mirror.fetch())
    last = successor.snapshot("Moved")
    assert last.packs[: len(work.packs)] == work.packs
    assert sum(pack.size for pack in last.packs) < 3.1 * limits.MIB
    assert (shop.clone(last).path / "video").read_bytes() == (clone.path / "video").read_bytes()

    (shop.root / "work.bundle").write_bytes(b"".join(last.as_bundle()))
    shop.sh("git fetch -q ../work.bundle work:exported; git fsck --strict")
    assert shop.sh("git diff --name-only main exported") == "a\nvideo"


def test_the_stash_and_other_branches_reach_the_successor(shop):
    stashes = "touch one; git stash -qum first; echo two > pay.conf; git stash -qm second"
    work = shop.work(f"git switch -qc try/it; {FIX}; git switch -q hq/t1; {stashes}")
    assert work.tip == work.base
    successor = shop.clone(work)
    assert inside(successor, "git stash list --format=%gs") == "On hq/t1: second\nOn hq/t1: first"
    assert successor.snapshot("Same") == work
    popped = "(git stash pop; git stash pop) >/dev/null; cat one pay.conf; git show try/it:pay.conf"
    assert inside(successor, popped) == "two\naccepted"
    assert inside(shop.clone(work.alone()), "git stash list; git branch") == "* hq/t1"


AWAY = {
    "an older commit": "git checkout -q HEAD~2",
    "a commit before the base": "git checkout -q origin/main~",
    "an orphan": "git checkout -q --orphan other; git commit -qm root",
    "a rebase": f"git switch -qc side origin/main; echo other > pay.conf; {COMMIT}; "
    "git switch -q hq/t1; git rebase side || :",
}


@pytest.mark.parametrize("state", AWAY)
def test_the_branch_is_the_work_when_head_is_elsewhere(shop, state):
    shop.sh(f"touch newer; {COMMIT}")
    work = shop.work(f"{FIX}; touch second; {COMMIT}; {AWAY[state]}; echo last > draft")
    assert (work.base, shop.changed(work)) == (shop.head(), ["pay.conf", "second"])
    assert blocks_submission(work)
    assert ("under_way" in work.findings) == (state == "a rebase")
    [left_off] = work.findings["left_off"]
    seen = f"git status -s; git branch --show-current; git show {left_off}:draft"
    assert inside(shop.clone(work), seen) == "hq/t1\nlast"


@pytest.mark.parametrize("rule", ["text", "eol=lf", "text=auto eol=lf"])
@pytest.mark.parametrize("then", ["touch dos.bat", COMMIT])
def test_an_untouched_file_with_the_wrong_line_ends_is_no_change(shop, rule, then):
    shop.sh(rf"printf 'a\r\n' | tee dos.bat > 'old one'; {COMMIT}")
    shop.sh(f"echo '* {rule}' > .gitattributes; git add .gitattributes; git commit -qm Ends")
    assert shop.changed(shop.work(f"touch new; {then}")) == ["new"]
    assert shop.changed(shop.work("echo b >> dos.bat")) == ["dos.bat"]


def test_a_damaged_pack_is_refused_and_leaves_no_clone(shop):
    work = shop.work()
    cut = Pack.copied_from(io.BytesIO(b"".join(work.packs[0])[:-30]), shop.root)
    with pytest.raises(Refused, match="git rejects"):
        shop.clone(replace(work, packs=(cut,)))
    assert list((shop.root / "clone 1").iterdir()) == []


def test_work_with_no_surface_is_its_regular_files(tmp_path, monkeypatch):
    clone = Clone.make(tmp_path / "one", None, "", "hq/t1", 'a "b"')
    assert clone.snapshot("Empty").tip == ""
    inside(clone, "echo text > отчёт.md; echo two > b; ln -s /etc/passwd link")
    work = clone.snapshot("Report")
    again = Clone.make(tmp_path / "two", None, "", "hq/t1", "writer-2", work)
    assert again.snapshot("Same").tip == work.tip
    inside(again, COMMIT)
    with Bench.open(tmp_path, None, again.snapshot("Done")) as bench:
        assert bench.deliverables() == {"отчёт.md": b"text\n", "b": b"two\n"}
        monkeypatch.setattr(limits, "DELIVERABLE_FILES", 1)
        with pytest.raises(Refused, match="2 files"):
            bench.deliverables()
