import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from hq_core.base import limits
from hq_core.base.errors import Refused, Unavailable
from tests.git.shop import COMMIT, FIX, inside, sh
from workers.git.handover import give, take_back
from workers.git.location import inspect
from workers.git.mirror import Mirror


def test_a_location_is_inspected(shop):
    shop.sh("git checkout -qb feature; mkdir sub; git init -q ../empty")
    shop.sh("git clone -q --bare . ../bare")
    assert inspect(f"{shop.path}/.git/") == (str(shop.path), "main")
    assert inspect(f"file://{shop.root}/bare")[1] == "feature"
    for bad in ("-x", "ext::sh", shop.root, shop.path / "sub", shop.root / "empty", "/absent"):
        with pytest.raises(Refused):
            inspect(str(bad))


def test_an_unreachable_url_shows_no_credential(shop):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(Unavailable) as failure:
            inspect(f"http://me:canary@127.0.0.1:{closed.getsockname()[1]}/a.git")
    assert "canary" not in str(failure.value)


def test_a_mirror_is_shared_follows_links_and_can_be_searched(shop):
    shop.sh(f"ln -s notes.txt CLAUDE.md; ln -s /etc/passwd out; {COMMIT}")
    with ThreadPoolExecutor() as pool:
        assert set(pool.map(lambda _: shop.mirror.fetch(), range(4))) == {shop.head()}
    read = [shop.mirror.read(shop.head(), path) for path in ("CLAUDE.md", "out", "absent")]
    assert read == [b"notes\n", None, None]
    assert shop.mirror.search(shop.head(), "^no.es", "", 100) == "notes.txt:1:notes\n"
    assert shop.mirror.search(shop.head(), "absent", "", 100) == ""


def test_a_shallow_bare_repository_on_another_branch_takes_a_landing(shop):
    shop.sh(f"git checkout -qb релиз/1; touch a; {COMMIT}")
    shop.sh('git clone -q --bare --no-local --depth 1 . "../bare"')
    shop.mirror = Mirror(shop.root / "other", *inspect(str(shop.root / "bare")))
    shop.land(shop.work())
    assert shop.sh("git -C ../bare show релиз/1:pay.conf") == "accepted"


def test_a_diff_is_bounded_and_cannot_be_hidden(shop, monkeypatch):
    monkeypatch.setattr(limits, "DIFF_BYTES", 2000)
    work = shop.work("echo '* -diff' > .gitattributes; echo hidden > a; seq 90000 > b")
    with shop.bench(work) as bench:
        change = bench.change()
    assert "+hidden" in change.diff
    assert (change.added, len(change.diff)) == (90002, 2000)


def test_a_submodule_is_there_to_read_and_is_no_change(shop):
    sh(shop.root, f"git init -q lib; cd lib; echo code > a; {COMMIT}")
    shop.sh(f"git -c protocol.file.allow=always submodule -q add ../lib 'v/my lib'; {COMMIT}")
    read = "git submodule update --init; grep code v/*/a; if rm v/*/a; then exit 1; fi"
    assert shop.changed(shop.work(f"{read}; {FIX}")) == ["pay.conf"]


def test_work_goes_to_the_owner_and_comes_back(shop):
    work, folder = shop.work(f"{FIX}; touch draft"), shop.root / "mine"
    give(work, shop.mirror, "hq/t1", folder)
    assert sh(folder, "git fsck 2>/dev/null >&2; git status --short") == "?? draft"
    assert not (folder / ".git/objects/info/alternates").exists()
    shop.sh(f"touch pulled; {COMMIT}")
    sh(folder, f"{COMMIT}; git pull -q --no-rebase --no-edit origin main; touch mine")
    back = take_back(folder, shop.mirror, work.base)
    assert shop.changed(back) == ["draft", "mine", "pay.conf"]
    assert inside(shop.clone(back), "git status --short") == "?? mine"


def test_the_owner_gets_the_stash_and_hears_of_what_cannot_come_back(shop):
    work, folder = shop.work(f"{FIX}; touch idea; git stash -u"), shop.root / "mine"
    give(work, shop.mirror, "hq/t1", folder)
    sh(folder, "git stash pop; ln -s pay.conf .gitmodules")
    with pytest.raises(Refused, match=r"Not saved.*\.gitmodules"):
        take_back(folder, shop.mirror, work.base, given=work)
    sh(folder, "rm .gitmodules")
    back = take_back(folder, shop.mirror, work.base, given=work)
    assert (shop.changed(back), back.packs[0]) == (["idea", "pay.conf"], work.packs[0])
    sh(folder, "git checkout -q --orphan other; git commit -qm root")
    with pytest.raises(Refused, match="shares no history"):
        take_back(folder, shop.mirror, work.base)
