"""A clone has what the owner's has, and HQ's git runs nothing of theirs but filters."""

import subprocess

import pytest

from hq_core.base.errors import Refused
from tests.git.shop import COMMIT, FIX, inside, sh
from workers.base.git_command import HOOK_EVENTS, Git
from workers.git.handover import give
from workers.git.mirror import Mirror
from workers.git.refs import branch_ref

SUBMODULE = "git -c protocol.file.allow=always submodule -q"


@pytest.fixture
def started(monkeypatch):
    """The git commands that HQ starts on the host."""
    commands, start = [], Git._start

    def record(git, arguments, *rest, **named):
        commands.append(arguments[0])
        return start(git, arguments, *rest, **named)

    monkeypatch.setattr(Git, "_start", record)
    return commands


def test_a_clone_follows_the_owners_tags_though_the_branch_stands_still(shop):
    look = "git describe --tags; git show-ref --tags"
    shop.sh(f"git tag -am One v1; touch a; {COMMIT}")
    for change in (
        "true",
        f"git checkout -qb old v1; touch fix; {COMMIT}; git tag v1.1; git checkout -q main",
        f"touch b; {COMMIT}",
        "git tag -am Two релиз/2",
        "git pack-refs --all; git tag -f v1.1 v1",
        "git tag -d релиз/2; git tag релиз",
    ):
        shop.sh(change)
        assert inside(shop.clone(), look) == shop.sh(look)


def test_work_that_the_owner_takes_has_the_tags(shop):
    shop.sh(f"git checkout -qb old; touch fix; {COMMIT}; git tag -am Fix v1; git checkout -q main")
    give(shop.work(), shop.mirror, "hq/t1", shop.root / "mine")
    assert sh(shop.root / "mine", "git fsck >&2; git ls-tree --name-only v1 fix") == "fix"


def test_a_clone_of_an_unchanged_base_costs_one_git(shop, started):
    shop.sh("git tag v1")
    shop.mirror.fetch()
    started.clear()
    shop.clone()
    assert started == ["read-tree"]


@pytest.mark.parametrize(
    "name",
    [
        "a",
        "a/b",
        "я-1",
        "a.b",
        "a@b",
        "a.lockx",
        "",
        "/a",
        "a/",
        "a//b",
        ".a",
        "a/.b",
        "a.",
        "a..b",
        "a.lock",
        "a.lock/b",
        "a@{b",
        "a\n",
        *(f"a{letter}b" for letter in " ~^:?*[\\\n\x7f]"),
    ],
)
def test_a_branch_name_is_judged_as_git_judges_it(name):
    if subprocess.run(["git", "check-ref-format", f"refs/heads/{name}"], check=False).returncode:
        with pytest.raises(Refused, match="cannot name a git branch"):
            branch_ref(name)
    else:
        assert branch_ref(name) == f"refs/heads/{name}"  # fmt: skip


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone_gives_its_whole_history_and_stays_small(shop, left_out):
    for version in range(6):
        shop.sh(f"mkdir -p art; echo {version} > art/logo; {COMMIT}")
    shop.sh("git config uploadpack.allowFilter true")
    shop.sh(f'git clone -q --filter={left_out} "file://$PWD" ../partial')
    partial, downloads = shop.root / "partial", shop.root / "downloads"
    sh(partial, f"touch unpushed; {COMMIT}")
    sh(partial, f"git config remote.origin.uploadpack 'echo >> {downloads}; git upload-pack'")
    stored = sh(partial, "find .git/objects")
    shop.mirror = Mirror(shop.root / "other", str(partial), "main")

    assert inside(shop.clone(), "ls unpushed; git show HEAD~6:art/logo") == "unpushed\n0"
    assert sh(partial, "find .git/objects") == stored
    assert len(downloads.read_text()) <= 2

    shop.path.rename(shop.root / "out of reach")
    shop.land(shop.work())
    shop.land(shop.work("touch more"))
    assert sh(partial, "cat pay.conf more; git status --short") == "accepted"


@pytest.mark.parametrize("then", ["true", "git submodule -q deinit -f lib"])
def test_a_submodule_may_be_pinned_to_a_commit_that_only_the_owner_has(shop, then):
    sh(shop.root, f"git init -q inner; cd inner; echo pushed > a; {COMMIT}")
    sh(shop.root, f"git init -q lib; cd lib; {SUBMODULE} add ../inner; {COMMIT}")
    shop.sh(f"{SUBMODULE} add ../lib; {SUBMODULE} update --init --recursive")
    shop.sh(f"cd lib/inner; echo mine > a; {COMMIT}; cd ..; {COMMIT}; cd ..; {COMMIT}; {then}")
    assert inside(shop.clone(), "cat lib/inner/a") == "mine"


def test_a_relative_submodule_is_found_beside_where_the_owner_cloned_from(shop):
    sh(shop.root, f"git init -q lib; cd lib; echo code > a; {COMMIT}")
    shop.sh(f"{SUBMODULE} add ../lib; {COMMIT}; git clone -q . ../far/shop")
    shop.mirror = Mirror(shop.root / "other", str(shop.root / "far/shop"), "main")
    assert inside(shop.clone(), "cat lib/a") == "code"


@pytest.mark.parametrize("named", ["--global core.hooksPath", "core.hooksPath", ""])
def test_no_hook_of_the_owners_runs_on_the_host(shop, named):
    hooks, ran = shop.root / "hooks" if named else shop.path / ".git/hooks", shop.root / "ran"
    hooks.mkdir(exist_ok=True)
    for event in (*HOOK_EVENTS, "monitor"):
        (hooks / event).write_text(f"#!/bin/sh\necho {event} >> {ran}; exit 1\n")
        (hooks / event).chmod(0o755)
    for event in HOOK_EVENTS:  # A newer git also takes hooks from its settings.
        shop.sh(f"git config --global --add hook.mine.event {event}")
    shop.sh(f"git config --global hook.mine.command 'echo >> {ran} #'")
    shop.sh(f"git config core.fsmonitor \"'{hooks}/monitor'\"")
    if named:
        shop.sh(f"git config {named} {hooks}")
    work = shop.work(FIX)
    with shop.bench(work) as bench:
        bench.push("hq/t1", None)
    shop.land(work)
    assert not ran.exists()
    assert shop.sh("git show main:pay.conf") == "accepted"
    shop.sh("git branch mine || :")
    assert "reference-transaction" in ran.read_text()


def test_the_owners_filters_see_no_secret_of_hqs(shop, monkeypatch):
    monkeypatch.setenv("HQ_MODEL_KEY", "canary")
    shop.mirror, work = Mirror(shop.root / "other", str(shop.path), "main"), shop.work()
    shop.sh("echo 'pay.conf filter=mine' > .git/info/attributes")
    shop.sh("git config filter.mine.smudge 'cat; echo filtered$HQ_MODEL_KEY'")
    shop.land(work)
    assert shop.sh("cat pay.conf") == "accepted\nfiltered"
