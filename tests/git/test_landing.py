import os
import shutil
import tempfile
from pathlib import Path

import pytest

from hq_core.base.errors import Refused
from tests.git.shop import COMMIT, FIX, Shop
from workers.git.errors import BaseMoved, BranchMoved, InTheWay
from workers.git.location import inspect


def test_a_landing_is_one_commit_and_leaves_nothing_else(shop):
    before, work = shop.head(), shop.work(f"{FIX}; touch new")
    shop.sh("git config user.name Olga; git config user.email olga@example.com")
    shop.sh("echo mine > notes.txt; touch staged untracked; git add staged; touch -d 2001-01-01 p*")
    status, inner = shop.sh("git status --short"), shop.sh("ls .git; git branch -a")
    with shop.bench(work) as bench:
        combined = bench.combine(before, '--title "$(x)"\n\n# body')
        assert combined.same_tree
        assert not bench.landing_in(before)
    with shop.bench(work) as bench:
        bench.land(combined)
        bench.land(combined)
        assert bench.landing_in(shop.head()) == (before, shop.head())
    assert shop.sh("git log -1 --format=%P/%an/%B") == (
        f'{before}/Olga/--title "$(x)"\n\n# body\n\nHQ-Work: {work.tip}'
    )
    assert shop.sh("cat pay.conf notes.txt") == "accepted\nmine"
    assert (shop.sh("git status --short"), shop.sh("ls .git; git branch -a")) == (status, inner)
    shop.sh("git fsck")


SIDE = f"git checkout -qb side HEAD~; echo side > notes.txt; {COMMIT}; git checkout -q main"
OBSTACLES = {
    "echo mine > pay.conf": "pay.conf",
    "echo mine > pay.conf; git add -A": "pay.conf",
    "rm pay.conf": "pay.conf",
    "git update-index --assume-unchanged pay.conf; echo mine > pay.conf": "pay.conf",
    "echo mine > new": "new",
    "mkdir new; echo mine > new/a.log": "new/a.log",
    "echo mine > out.log": "out.log",
    "echo mine > docs": "docs",
    "touch .git/index.lock": "index.lock",
    f"{SIDE}; git merge side || :": "merge",
    f"{SIDE}; git rebase side || :": "rebase",
}


@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_the_owners_unsaved_changes_are_named_and_untouched(shop, obstacle):
    shop.sh(f"echo more > notes.txt; {COMMIT}")
    work = shop.work(f"{FIX}; mkdir docs; touch new out.log docs/a; git add -f out.log")
    shop.sh(obstacle)
    look = "git rev-parse main; git ls-files -s; grep -r '' --exclude-dir=.git ."
    before = shop.sh(look)
    with pytest.raises(InTheWay, match=OBSTACLES[obstacle]):
        shop.land(work)
    assert shop.sh(look) == before


def test_the_branch_is_updated_in_whichever_worktree_has_it(shop):
    work = shop.work()
    shop.sh("git checkout -qb mine; echo mine > pay.conf; git worktree add -q ../other main")
    shop.land(work)
    assert shop.sh("cat pay.conf ../other/pay.conf; git -C ../other status -s") == "mine\naccepted"


def test_a_landing_cut_short_after_the_files_is_finished_by_the_next(shop):
    work = shop.work(f"{FIX}; touch new")
    shop.sh("echo accepted > pay.conf; touch new; git add -A")
    assert shop.land(work).work.tip == shop.head()
    assert shop.sh("git status --short") == ""


@pytest.mark.parametrize("move", [f"touch b; {COMMIT}", "git reset -q --hard HEAD~"])
def test_a_base_that_moved_either_way_is_left_alone(shop, move):
    shop.sh(f"touch a; {COMMIT}")
    with shop.bench(shop.work()) as bench:
        combined = bench.combine(shop.head(), "Fix")
        shop.sh(move)
        moved = shop.head()
        with pytest.raises(BaseMoved):
            bench.land(combined)
    assert (shop.head(), shop.sh("cat pay.conf")) == (moved, "declined")


def test_a_refused_push_is_told_and_the_files_go_back(shop):
    before = shop.head()
    shop.sh("touch .git/refs/heads/main.lock")
    with pytest.raises(Refused, match=r"main\.lock"):
        shop.land(shop.work())
    assert (shop.head(), shop.sh("cat pay.conf; git status --short")) == (before, "declined")


def test_a_push_never_overwrites_a_persons_commit(shop):
    first, second = shop.work(), shop.work("touch other")
    with shop.bench(first) as bench:
        bench.push("hq/t1", None)
        bench.push("hq/t1", None)
        with pytest.raises(Refused, match="is the base"):
            bench.push("main", first.base)
    with shop.bench(second) as bench:
        bench.push("hq/t1", first.tip)
    theirs = shop.sh(f"git checkout -q hq/t1; touch theirs; {COMMIT}; git rev-parse HEAD")
    shop.sh("git checkout -q main")
    with shop.bench(first) as bench:
        for expected in (None, second.tip):
            with pytest.raises(BranchMoved):
                bench.push("hq/t1", expected)
    assert shop.sh("git rev-parse hq/t1") == theirs


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_root_leaves_no_file_of_its_own_in_a_users_repository():
    root = Path(tempfile.mkdtemp())
    try:
        root.chmod(0o755)
        shop = Shop(root)
        shop.sh("chown -R 4321:4321 .")
        assert inspect(str(shop.path)) == (str(shop.path), "main")
        shop.land(shop.work(f"{FIX}; mkdir docs; touch docs/a"))
        assert shop.sh("cat pay.conf; find . ! -uid 4321") == "accepted"
    finally:
        shutil.rmtree(root)
