import os

import pytest

from hq_core.records.delivery.work import LARGE_FILES_REF
from tests.git.shop import COMMIT, inside
from workers.base.programs import installed
from workers.git.mirror import Mirror


@pytest.fixture(autouse=True)
def with_large_files(shop, monkeypatch):
    program = installed("git-lfs", ("git-lfs >=3.7.1",)) / "bin"
    monkeypatch.setenv("PATH", f"{program}:{os.environ['PATH']}")
    shop.mirror = Mirror(shop.root / "other", str(shop.path), "main")
    shop.sh(f"git lfs install; git lfs track '*.bin'; echo old > old.bin; {COMMIT}")


@pytest.mark.parametrize("then", [":", COMMIT])
def test_large_files_are_content_in_a_clone_and_land_as_pointers(shop, then):
    clone = shop.clone()
    assert inside(clone, "cat old.bin; git status --short") == "old"
    inside(clone, f"rm old.bin; git checkout -q .; grep old old.bin; echo new > new.bin; {then}")
    work = clone.snapshot("Add a picture")
    assert shop.changed(work) == ["new.bin"]
    again = shop.clone(work)
    assert inside(again, "cat old.bin new.bin") == "old\nnew"
    combined = shop.land(again.snapshot("Same"))
    assert inside(shop.clone(combined.work), "cat new.bin") == "new"
    assert shop.sh("cat new.bin; git status --short") == "new"
    assert "oid sha256:" in shop.sh("git show main:new.bin")


def test_a_stashed_large_file_reaches_the_successor_and_not_the_owner(shop):
    work = shop.work("echo idea > idea.bin; git stash -u; touch new")
    assert inside(shop.clone(work), "git stash pop >/dev/null; cat idea.bin") == "idea"
    shop.land(work)
    assert shop.sh("find .git/lfs/objects -type f -exec cat {} +") == "old"


def test_a_large_file_of_a_folded_commit_is_neither_carried_nor_sent(shop):
    work = shop.work(f"echo draft > a.bin; {COMMIT}; rm a.bin; echo new > b.bin; {COMMIT}")
    combined = shop.land(work)
    stored = "find .git/lfs/objects -type f -exec cat {} + | sort"
    assert shop.sh(stored).split() == ["new", "old"]
    with shop.bench(combined.work) as bench:
        assert len(bench.git("ls-tree", LARGE_FILES_REF).text.splitlines()) == 1
    with shop.bench(work) as bench:
        bench.push("all-commits", None)
    assert shop.sh(stored).split() == ["draft", "new", "old"]
