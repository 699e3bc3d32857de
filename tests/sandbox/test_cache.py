import os
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from hq_core.base.errors import Unavailable
from tests.git.shop import sh
from workers.network.reach import Reach
from workers.sandbox import cache

OWNERS, AGENTS = Reach(anywhere=True), Reach()
TREE = {"needs": "one", "src/code": "old"}
INSTALL = "mkdir -p deps; cp needs deps/; ln -sf /nowhere deps/link; echo tool > ~/tool"


def checked(site, reach):
    setup = site.set_up(reach)
    assert setup.outcome.passed, setup.outcome.output
    return setup.cached, site.run_checks(Reach())[0].output


def test_a_change_to_a_file_that_setup_never_read_is_a_hit(site):
    recipe = {"setup": INSTALL, "checks": ("cat deps/needs src/code ~/tool; readlink deps/link",)}
    first = site(TREE, **recipe)
    if os.statvfs(first.clone).f_flag & os.ST_NOATIME:
        pytest.skip("This disk does not record reads, so every file counts as an input.")
    assert checked(first, OWNERS) == (False, "oneoldtool\n/nowhere\n")
    changed = site(TREE | {"src/code": "new"}, **recipe)
    assert checked(changed, AGENTS) == (True, "onenewtool\n/nowhere\n")
    assert changed.kept_out == ("deps",)


@pytest.mark.parametrize(
    "build",
    [
        "cp src/code built",
        "cp -r src ~/copy; ln -s ~/copy/code built",
        "ln src/code built",
        "git show HEAD:src/code > built",
        "tar --atime-preserve -c src | tar -xO > built",
        "mv src/code built",
        "cp alias built",
    ],
)
def test_a_check_never_sees_what_was_built_from_older_code(site, build):
    recipe = {"links": {"alias": "src/code"}, "setup": build, "checks": ("cat built",)}
    assert checked(site(TREE, **recipe), OWNERS) == (False, "old")
    assert checked(site(TREE | {"src/code": "new"}, **recipe), AGENTS) == (False, "new")


def test_a_file_that_setup_only_asked_about_is_an_input(site):
    recipe = {"setup": "test -e src/flag && echo on > mode || touch mode", "checks": ("cat mode",)}
    assert checked(site(TREE, **recipe), OWNERS) == (False, "")
    assert checked(site(TREE | {"src/flag": "x"}, **recipe), AGENTS) == (False, "on\n")


def test_a_file_that_setup_rewrote_is_restored_as_rewritten(site):
    recipe = {"setup": "echo -n ' more' >> needs", "checks": ("cat needs",)}
    assert checked(site(TREE, **recipe), OWNERS) == (False, "one more")
    assert checked(site(TREE, **recipe), AGENTS) == (True, "one more")
    assert checked(site(TREE | {"needs": "two"}, **recipe), AGENTS) == (False, "two more")


@pytest.mark.parametrize("change", [{"env": {"A": "1"}}, {"files": {".env": "2"}}, {"setup": ":"}])
def test_the_recipe_is_an_input(site, change):
    recipe = {"setup": "true", "files": {".env": "1"}}
    site(**recipe).set_up(OWNERS)
    assert site(**recipe).set_up(OWNERS).cached
    assert not site(**recipe | change).set_up(OWNERS).cached


def test_no_run_changes_what_a_later_check_gets(site):
    recipe = {"setup": INSTALL, "checks": ("cat deps/needs ~/tool",)}
    assert checked(site(TREE, **recipe), OWNERS) == (False, "onetool\n")
    stored = {p: p.read_bytes() for p in site().cache.rglob("*") if p.is_file()}
    working = site(TREE, **recipe)
    working.set_up(AGENTS)
    with working.box(AGENTS) as box:
        assert box.run(
            "echo bad | tee deps/needs needs ~/tool", timeout=timedelta(minutes=1)
        ).passed
    working.set_up_again(OWNERS)
    assert checked(site(TREE | {"needs": "bad"}, **recipe), AGENTS) == (False, "badtool\n")
    assert stored == {p: p.read_bytes() for p in working.cache.rglob("*") if p.is_file()}
    assert checked(site(TREE, **recipe), AGENTS) == (True, "onetool\n")


def test_a_failed_setup_is_not_cached(site):
    setups = [site(setup="false").set_up(OWNERS) for _ in range(2)]
    assert [(setup.outcome.exit_code, setup.cached) for setup in setups] == [(1, False)] * 2


def test_the_cache_stays_bounded_under_runs_at_once(site):
    needs = [str(number % 6) for number in range(12)]
    sites = [site({"needs": need}, setup=INSTALL, checks=("cat deps/needs",)) for need in needs]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda each: checked(each, OWNERS)[1], sites)) == needs
    assert len(list(sites[0].cache.glob("setup/*/"))) == cache.SETUP_CACHE_ENTRIES


@pytest.mark.parametrize("bound", [("SETUP_CACHE_BYTES", 1), ("SETUP_CACHE_TIME", timedelta(0))])
def test_an_entry_too_large_or_too_old_is_dropped(site, monkeypatch, bound):
    monkeypatch.setattr(cache, *bound)
    assert [site(setup="true").set_up(OWNERS).cached for _ in range(2)] == [False, False]
    assert list(site().cache.glob("setup/*/")) == []


def test_a_damaged_entry_is_hqs_failure_and_only_once(site):
    (first := site(TREE, setup=INSTALL)).set_up(OWNERS)
    next(first.cache.rglob("files.tar")).write_text("damaged" * 1000)
    with pytest.raises(Unavailable, match="did not unpack"):
        site(TREE, setup=INSTALL).set_up(AGENTS)
    assert site(TREE, setup=INSTALL).set_up(AGENTS).outcome.passed


def test_what_setup_did_in_the_git_folder_comes_back_beside_the_clones_own(site):
    install = r"""git config core.hooksPath .git/mine; mkdir .git/mine
        printf '#!/bin/sh\necho linted' > .git/mine/pre-commit; chmod +x .git/mine/pre-commit
        echo old > .git/hooks/pre-push; git config 'merge.a "b".c.driver' $'x \\ "y"\nz # ;'
        git config --add my.list 1; git config --add my.list 2; git status
        echo '*.tmp' >> .git/info/exclude; echo '* whitespace' > .git/info/attributes"""
    look = """git hook run pre-commit; cat .git/hooks/pre-push .git/info/attributes
        git config 'merge.a "b".c.driver'; git config --get-all my.list
        git check-ignore a.tmp; git config user.name"""
    seen = 'linted\nold\n* whitespace\nx \\ "y"\nz # ;\n1\n2\na.tmp\n'
    for name, cached in (("first", False), ("second", True)):
        fresh = site(TREE, setup=install, checks=(look,))
        sh(fresh.clone, f"git config user.name {name}")
        assert checked(fresh, OWNERS) == (cached, f"{seen}{name}\n")


@pytest.mark.parametrize(
    "setup", ["git tag built", "git config --unset core.bare", "rm .git/description"]
)
def test_what_unpacking_could_not_do_to_the_git_folder_is_not_cached(site, setup):
    for _ in range(2):
        assert not checked(site(TREE, setup=setup, checks=("true",)), OWNERS)[0]


def test_a_new_tag_is_a_miss_for_a_setup_that_asked_git(site):
    for tag, cached in (("v1", False), ("v1", True), ("v2", False)):
        fresh = site(TREE, setup="git describe --tags > version", checks=("cat version",))
        sh(fresh.clone, f"git tag {tag}; git pack-refs")
        assert checked(fresh, OWNERS) == (cached, f"{tag}\n")
