"""An update of the owner's checkout that is cut short is mended, and their own work is kept."""

import fcntl
import multiprocessing
import os
import signal
from contextlib import suppress

import psutil
import pytest

from hq_core.base.errors import Unavailable
from tests.git.shop import COMMIT, FIX, sh
from tests.host.processes import until
from workers.git import checkout_rollback, pushes
from workers.git.errors import InTheWay

# git removes files first, and then writes them in the order of their names.
CHANGE = f"""echo new > a.txt; rm gone; mkdir -p b/c; echo new > b/c/added; ln -s a.txt link
    rm kind; mkdir kind; echo new > kind/file; seq 9000 > z.txt; {FIX}"""
LOOK = "git status --short; ls -R; ls .git; grep -r '' --exclude-dir=.git . | sort"


@pytest.fixture
def work(shop):
    shop.sh(f"echo old | tee a.txt gone kind z.txt; {COMMIT}")
    shop.sh("echo mine > notes.txt; echo mine | tee staged untracked; git add staged")
    shop.sh("echo 'pay.conf filter=slow' > .git/info/attributes; git config filter.slow.clean cat")
    return shop.work(CHANGE)


def start_landing(shop, work):
    """A job of its own, which stands still in the middle of the files."""
    moving = shop.root / "moving"
    shop.sh(f"mkfifo ../go; git config filter.slow.smudge 'touch {moving}; exec cat ../go -'")
    job = multiprocessing.get_context("fork").Process(target=shop.land, args=(work,))
    job.start()
    until(moving.exists)
    shop.sh("git config filter.slow.smudge cat")
    return job, psutil.Process(job.pid).children(recursive=True)


def crash(shop, work):
    job, children = start_landing(shop, work)
    job.kill()
    job.join()
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.kill()
    await_git(shop)


def await_git(shop):
    for folder in (shop.path / ".git", *shop.path.glob(".git/worktrees/*")):
        descriptor = os.open(folder, os.O_RDONLY)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        os.close(descriptor)


def assert_landed(shop):
    assert shop.sh("cat a.txt pay.conf kind/file notes.txt") == "new\naccepted\nnew\nmine"
    assert shop.sh("git status --short") == " M notes.txt\nA  staged\n?? untracked"
    assert shop.sh("find .git -name '*.lock' -o -name 'hq-*'") == ""


@pytest.mark.parametrize(
    "then", ["true", "rm .git/index.lock", "seq 9000 | head -c 16384 > z.txt", ": > pay.conf"]
)
def test_the_next_try_finishes_what_a_crash_left(shop, work, then):
    crash(shop, work)
    assert not (shop.path / "pay.conf").exists()
    shop.sh(then)
    shop.land(work)
    assert_landed(shop)


def test_with_no_next_try_the_checkout_is_as_it_was(shop, work):
    before = shop.sh(LOOK)
    crash(shop, work)
    checkout_rollback.repair_checkouts(shop.mirror.location)
    assert shop.sh(LOOK) == before


@pytest.mark.parametrize(
    ("edit", "path"),
    [
        ("echo mine >> a.txt", "a.txt"),
        ("echo mine > pay.conf", "pay.conf"),
        ("echo mine > gone", "gone"),
        ("echo mine > b/c/added", "b/c/added"),
        ("seq 8999 > z.txt", "z.txt"),
        ("rm .git/index.lock; echo mine > a.txt; git add a.txt; echo new > a.txt", "a.txt"),
    ],
)
def test_what_the_owner_wrote_after_the_crash_is_kept_and_named_alone(shop, work, edit, path):
    crash(shop, work)
    look = f"cat {path}; git ls-files -s {path}"
    theirs = shop.sh(f"{edit}; {look}")
    with pytest.raises(InTheWay, match=rf"in the way \({path}\)"):
        shop.land(work)
    assert shop.sh(look) == theirs


def test_a_lock_of_the_owners_git_is_never_removed(shop, work):
    crash(shop, work)
    shop.sh(": > .git/index.lock")
    checkout_rollback.repair_checkouts(shop.mirror.location)
    with pytest.raises(InTheWay, match="Another git is at work"):
        shop.land(work)
    shop.sh("rm .git/index.lock")
    shop.land(work)
    assert_landed(shop)


def test_a_git_that_outlives_its_job_is_waited_for(shop, work):
    job, _ = start_landing(shop, work)
    job.kill()
    job.join()
    try:
        with pytest.raises(Unavailable, match="still updating"):
            shop.land(work)
    finally:
        shop.sh(": > ../go")
    await_git(shop)
    shop.land(work)
    assert_landed(shop)


@pytest.mark.parametrize("pushed", [False, True])
def test_a_crash_on_either_side_of_the_push_leaves_files_and_branch_alike(shop, work, pushed):
    before, push = shop.sh(LOOK), pushes.push

    def die(*arguments, **named):
        if pushed:
            push(*arguments, **named)
        os.kill(os.getpid(), signal.SIGKILL)

    def land():
        pushes.push = die
        shop.land(work)

    job = multiprocessing.get_context("fork").Process(target=land)
    job.start()
    job.join()
    assert job.exitcode == -signal.SIGKILL
    checkout_rollback.repair_checkouts(shop.mirror.location)
    if pushed:
        assert_landed(shop)
    else:
        assert shop.sh(LOOK) == before


def test_a_filter_that_fails_half_way_is_named_and_blames_nobody(shop, work):
    shop.sh("git config filter.slow.required true; git config filter.slow.smudge false")
    for _ in range(2):
        with pytest.raises(InTheWay, match=r"pay\.conf: smudge filter slow failed"):
            shop.land(work)
    shop.sh("git config filter.slow.smudge cat")
    shop.land(work)
    assert_landed(shop)


def test_a_sparse_linked_checkout_is_mended_and_stays_sparse(shop):
    shop.sh(f"mkdir far; echo old > far/away; {COMMIT}; git checkout -qb mine")
    shop.sh("git worktree add -q ../other main; git -C ../other sparse-checkout set near")
    shop.sh("echo 'pay.conf filter=slow' > .git/info/attributes; git config filter.slow.clean cat")
    crash(shop, shop.work(f"echo new | tee far/away far/more; {FIX}"))
    checkout_rollback.repair_checkouts(shop.mirror.location)
    look = "git status --short; ls; cat pay.conf"
    assert sh(shop.root / "other", look) == "notes.txt\npay.conf\ndeclined"
