"""Random git commands run between checkpoints, and all that was ever saved reaches a successor."""

import random
import re
from itertools import count

import pytest

from hq_core.records.delivery.snapshots import snapshot_work, work_of
from tests.git.shop import COMMIT, inside

COMMANDS = (
    *["echo {new} >> {file}"] * 6,
    *["echo {new} >> {file}; git add -A; git commit -m step"] * 5,
    "git add {file}",
    "git rm -f {file}",
    "git commit -a --amend -m amended",
    "git stash",
    "echo {new} >> {file}; git stash -u",
    "git stash pop",
    "git stash drop",
    "git clean -fd",
    "git checkout {commit}",
    "git checkout -f {branch}",
    "git checkout -b {branch} {commit}",
    "git checkout --orphan {branch}",
    "git branch -D {branch}",
    "git branch -M {branch}",
    "git reset --hard {commit}",
    "git reset --soft {commit}",
    "git merge {commit}",
    "git merge --abort",
    "git rebase --autostash {commit}",
    "git rebase --exec false {commit}",
    "git rebase --abort",
    "git cherry-pick {commit}",
    "git revert --no-edit {commit}",
    "git reflog expire --expire=now HEAD; git gc --prune=now",
)
BRANCHES = ("hq/t1", "hq/t1", "side", "try/it")
COMMITS = (*BRANCHES, "HEAD~", "HEAD~2", "origin/main", "origin/main~")
FILES = ("pay.conf", "notes.txt", "new.txt")
STASHES = "$(git stash list --format=%H)"
CONTENT = "grep -hs '' * || :; git rev-list --objects --no-object-names {} | git cat-file --batch"
# What the role can see without digging: its files, its branches and its stash.
AT_HAND = CONTENT.format(f"--branches $(git rev-parse -q --verify HEAD) {STASHES}")
WITHIN_REACH = CONTENT.format("--all --reflog")


def lines_in(clone, script):
    return set(re.findall(r"line-\d+\.", inside(clone, f"({script}) | tr -d '\\0'")))


@pytest.mark.parametrize("seed", range(4))
def test_no_commented_content_is_ever_missing_for_the_successor(shop, scene, seed):
    chance, numbers, commented = random.Random(seed), count(), set()
    shop.sh(f"echo more >> notes.txt; {COMMIT}")
    clone, name = shop.clone(), scene.specify()
    for _ in range(8):
        commands = [
            command.format(
                new=f"line-{next(numbers)}.",
                file=chance.choice(FILES),
                branch=chance.choice(BRANCHES),
                commit=chance.choice(COMMITS),
            )
            for command in chance.choices(COMMANDS, k=6)
        ]
        print(*commands, "-- checkpoint", sep="\n")
        inside(clone, f"set +e; export GIT_EDITOR=true; {'; '.join(commands)}; true")
        at_hand = lines_in(clone, AT_HAND)
        commented |= at_hand
        work = clone.snapshot("Checkpoint")
        with scene.on(name) as (tx, task):
            snapshot = snapshot_work(tx, task, "coder-1", work)
        with scene.db.read() as tx:
            successor = shop.clone(snapshot and work_of(tx, snapshot))
        assert at_hand <= lines_in(successor, AT_HAND)
        assert commented <= lines_in(successor, WITHIN_REACH)
        if chance.random() < 0.3:
            print("-- the successor goes on")
            clone = successor
    assert commented
