import os
from dataclasses import replace

import pytest

from hq_core import limits
from hq_core.errors import Refused
from tests.git.shop import COMMIT, FIX, inside, sh
from workers.git.bench import Bench
from workers.git.clone import Clone


def test_an_untouched_clone_is_no_work(shop):
    work = shop.clone().snapshot("Nothing")
    assert (work.base, work.head, work.tip, work.bundle) == (*[shop.head()] * 3, b"")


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
    "orphan": "git checkout -q --orphan other; git commit -qm root",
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
    work = clone.snapshot("Save", ["./.env", "notes.txt", "absent"])
    assert shop.changed(work) == ["new", "pay.conf"]
    everything = inside(shop.clone(work), "git cat-file --batch-all-objects --batch | tr -d '\\0'")
    assert "accepted" in everything
    assert "canary" not in everything
    assert clone.snapshot("Again", [".env", "notes.txt"]).tip == work.tip


@pytest.mark.parametrize("files", [1, 8])
def test_work_past_the_limit_is_refused(shop, monkeypatch, files):
    monkeypatch.setattr(limits, "BUNDLE_BYTES", limits.MIB)
    clone = shop.clone()
    for number in range(files):
        (clone.path / f"big{number}").write_bytes(os.urandom(2 * limits.MIB // files))
    with pytest.raises(Refused, match="larger than 1 MiB"):
        clone.snapshot("Big")
    assert inside(clone, "rm big*") == ""
    assert clone.snapshot("Small").bundle == b""


def test_a_damaged_bundle_is_refused_and_leaves_no_clone(shop):
    work = shop.work()
    with pytest.raises(Refused, match="git rejects"):
        shop.clone(replace(work, bundle=work.bundle[:-30]))
    assert list((shop.root / "clone 1").iterdir()) == []


def test_work_with_no_surface_is_its_regular_files(tmp_path, monkeypatch):
    clone = Clone.make(tmp_path / "one", None, "", "hq/t1", 'a "b"')
    assert clone.snapshot("Empty").tip == ""
    inside(clone, "echo text > отчёт.md; echo two > b; ln -s /etc/passwd link")
    work = clone.snapshot("Report", ["absent"])
    again = Clone.make(tmp_path / "two", None, "", "hq/t1", "writer-2", work)
    assert again.snapshot("Same").tip == work.tip
    inside(again, COMMIT)
    with Bench.open(tmp_path, None, again.snapshot("Done")) as bench:
        assert bench.deliverables() == {"отчёт.md": b"text\n", "b": b"two\n"}
        monkeypatch.setattr(limits, "DELIVERABLE_FILES", 1)
        with pytest.raises(Refused, match="2 files"):
            bench.deliverables()
