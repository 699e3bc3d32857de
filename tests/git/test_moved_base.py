import pytest

from tests.git.shop import COMMIT, inside
from workers.git.errors import Conflict
from workers.git.reverts import revert


def test_a_clean_merge_of_a_moved_base_lands_and_can_be_undone(shop):
    work = shop.work()
    shop.sh(f"echo newer > notes.txt; {COMMIT}")
    before, combined = shop.head(), shop.land(work)
    assert not combined.same_tree
    assert inside(shop.clone(combined.work), "cat pay.conf notes.txt") == "accepted\nnewer"
    shop.sh(f"touch later; {COMMIT}")
    with shop.bench(work) as bench:
        shop.land(revert(bench, before, combined.work.tip, shop.mirror.fetch(), "Undo"))
    assert shop.sh("cat pay.conf notes.txt later") == "declined\nnewer"


def conflicted(shop):
    work = shop.work("echo accepted > pay.conf")
    shop.sh(f"echo theirs > pay.conf; touch added; {COMMIT}")
    with pytest.raises(Conflict) as conflict:
        shop.land(work)
    clone = shop.clone(work)
    assert clone.merge_in(shop.head()) == conflict.value.paths == ["pay.conf"]
    return clone


def test_a_conflict_is_resolved_by_editing_alone_across_a_rebirth(shop):
    work = conflicted(shop).snapshot("Halfway")
    with shop.bench(work) as bench:
        assert bench.leftover_markers() == ["pay.conf"]
    clone = shop.clone(work)
    inside(clone, "printf 'both\\n=======\\n' > pay.conf")
    work = clone.snapshot("Resolved")
    with shop.bench(work) as bench:
        assert (bench.leftover_markers(), bench.change().paths) == ([], ["pay.conf"])
    assert work.base == shop.head()
    assert shop.land(work).same_tree


def test_an_aborted_merge_does_not_undo_the_base(shop):
    clone = conflicted(shop)
    inside(clone, "git merge --abort")
    with pytest.raises(Conflict):
        shop.land(clone.snapshot("Gave up"))


def test_commits_dropped_from_the_base_do_not_come_back(shop):
    shop.sh(f"touch secret; {COMMIT}")
    dropped, work = shop.head(), shop.work()
    shop.sh("git reset -q --hard HEAD~")
    with pytest.raises(Conflict, match="rewritten"):
        shop.land(work)
    clone = shop.clone(work)
    assert clone.merge_in(shop.head()) == []
    shop.land(clone.snapshot("Moved"))
    assert dropped not in shop.sh("git rev-list main")
    assert shop.sh("ls; cat pay.conf") == "notes.txt\npay.conf\naccepted"
