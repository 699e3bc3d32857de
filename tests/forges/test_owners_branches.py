"""A task that names a branch or a pull request starts there, and lands there."""

from contextlib import closing

import pytest

from hq_core.base.errors import Refused
from hq_core.model.actions import Kind
from hq_core.records.actions.catalogue import add_command
from hq_core.records.actions.definition import Definition
from hq_core.records.delivery.snapshots import surface_of
from hq_core.records.delivery.surfaces import find_surface
from hq_core.records.delivery.work import Work
from tests.forges.rig import Rig, add
from tests.git.shop import FIX, sh
from workers.base.git_address import Address
from workers.forges.connect import FORGES
from workers.forges.named_branch import resolve_branch
from workers.workspace.mirrors import fetch_base
from workers.workspace.workshop import Workshop


def begin(shop, name="wip"):
    shop.sh(f"git checkout -qb {name}; {add('begun')}; git checkout -q -")


def resolve(rig, said):
    return resolve_branch(rig.db, rig.settings, rig.surface, said)


def open_workshop(rig, name):
    with rig.on(name) as (tx, task):
        surface = surface_of(tx, task)
    work = Work.none_on(fetch_base(rig.db, rig.settings, surface)[1])
    return Workshop.open(rig.db, rig.settings, rig.settings.home, surface, work, "hq/t")


def test_it_lands_on_the_moved_branch_offers_no_deploy_and_is_undone_there(scene, shop):
    begin(shop)
    rig, main = Rig(scene, shop.path, "test -e begun"), shop.head()
    with rig.db.write() as tx:
        deploy, surface = Definition(words=("true",)), find_surface(tx, "shop")
        add_command(tx, Kind.ACTION, "deploy", deploy, surface, after_landing=True)
    rig.deliver(branch="wip")
    assert rig.told("· shop (wip) ·")
    shop.sh(f"git checkout -q wip; {add('meanwhile')}")
    rig.tap("Merge")
    assert shop.sh("cat pay.conf meanwhile").split() == ["accepted", "meanwhile"]
    rig.undo()
    assert shop.sh("git show wip:pay.conf") == "declined" and rig.told("shop (wip)") > 1
    assert shop.sh("git rev-parse main") == main and not rig.operations("action")


def test_the_base_that_a_role_merges_into_the_branch_stays_its_ancestor(scene, shop):
    begin(shop)
    shop.sh(add("newer"))
    rig = Rig(scene, shop.path)
    rig.deliver(f"git merge -q --no-edit {shop.head()}; {FIX}", branch="wip")
    rig.tap("Merge")
    assert shop.sh("git rev-list wip..main; git show wip:pay.conf") == "accepted"


def test_a_branch_that_is_gone_lands_nowhere_else(scene, shop):
    begin(shop)
    rig = Rig(scene, shop.path)
    rig.deliver(branch="wip")
    shop.sh("git branch -qD wip")
    rig.tap("Merge")
    assert rig.told("no longer has the branch wip") and rig.state() == "accepted"
    assert shop.sh("cat pay.conf; git branch --format='%(refname:short)'") == "declined\nmain"


def test_names_are_checked_and_a_task_keeps_its_branch(scene, shop):
    begin(shop), begin(shop, "12")
    rig = Rig(scene, shop.path)
    said = ("wip", "origin/wip", "refs/heads/wip", "12")
    assert [resolve(rig, each) for each in said] == ["wip", "wip", "wip", "12"]
    for wrong, why in (("wpi", "nearest: wip"), ("--all", "no branch"), ("#3", "no forge")):
        with pytest.raises(Refused, match=why):
            resolve(rig, wrong)
    assert scene.task(scene.specify(branch="main")).base_branch is None
    name = scene.specify(scene.specify(branch="wip"), surface=None)
    assert scene.task(name).base_branch == "wip"
    scene.start(name)
    with pytest.raises(Refused, match="has begun elsewhere"):
        scene.specify(name, branch="main")
    with pytest.raises(Refused, match="give its surface"):
        scene.specify(branch="wip", surface=None)


def test_a_branch_is_not_trusted_as_the_base_is_and_its_clone_has_both(scene, shop):
    begin(shop)
    rig = Rig(scene, shop.path)
    assert open_workshop(rig, scene.specify()).is_owners
    workshop = open_workshop(rig, scene.specify(branch="wip"))
    assert not workshop.is_owners
    borrowed = f"GIT_ALTERNATE_OBJECT_DIRECTORIES='{workshop.mirror.folder}/objects'"
    diff = f"{borrowed} git diff --name-only origin/main...origin/wip"
    assert sh(workshop.clone.path, diff) == "begun"


def test_going_on_with_a_pull_request_adds_to_its_branch(rig, shop, forge):
    begin(shop)
    shop.sh("git push -q origin wip")
    forge.await_branch("wip")
    with closing(FORGES[forge.kind](Address(forge.site, forge.name), forge.token)) as client:
        theirs = client.open_pull("wip", "trunk", "Begin", "")
    link = f"{forge.site}/{forge.name}/pull/{theirs.number}/files"
    assert {resolve(rig, each) for each in (f"#{theirs.number}", link)} == {"wip"}
    for wrong, why in (("PR 99999", "no pull request"), (f"{forge.site}/a/b/pull/1", "not in")):
        with pytest.raises(Refused, match=why):
            resolve(rig, wrong)
    ours = rig.ready(name=rig.specify(branch="wip"))
    with pytest.raises(Refused, match="HQ's own work on T1"):
        resolve(rig, f"#{ours.number}")
    rig.tap("Merge")
    rig.until(lambda: rig.state() == "done")
    shown = shop.sh("git fetch -q; git show origin/wip:pay.conf origin/trunk:pay.conf")
    assert shown.split() == ["accepted", "declined"]

    forge.close(theirs.number)
    ref = resolve(rig, f"#{theirs.number}")
    with pytest.raises(Refused, match="can only be read"):
        rig.specify(branch=ref)
    if forge.kind == "gitea":  # the stand-in for GitHub keeps no refs of pull requests
        workshop = open_workshop(rig, rig.specify(branch=ref, role="reviewer"))
        assert (workshop.clone.path / "begun").exists()


@pytest.mark.parametrize("role", ["reviewer", "coder"])
def test_only_a_review_of_a_branch_is_expected_to_change_nothing(scene, role):
    scene.submit(scene.start(name := scene.specify(branch="wip", role=role)), paths=())
    scene.accept(name)
    [told] = [each.text for each in scene.messages() if "Cards work." in each.text]
    assert ("nothing changed" in told) == (role == "coder")
