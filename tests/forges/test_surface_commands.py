"""Changing and removing a surface, and replacing its token."""

import json

import pytest
from click.testing import CliRunner

from hq_admin.commands import hq
from hq_admin.commands import surface as commands
from hq_core.base.errors import Refused
from hq_core.model.actions import Kind
from hq_core.model.actors import OWNER
from hq_core.model.forges import Hosting
from hq_core.records.actions.catalogue import add_command
from hq_core.records.actions.definition import Definition
from hq_core.records.delivery.recipe import Recipe
from hq_core.records.delivery.surfaces import add_surface, find_surface, remove_surface
from hq_core.rules.actions.removal import remove_command
from hq_core.rules.forges.forge_link import set_hosting
from hq_core.rules.tasks.close import cancel
from hq_core.rules.team.specification import specify
from tests.forges.rig import Rig
from tests.scene import PRODUCER, spec
from workers.base.forge_tokens import save_token, token_for
from workers.base.git_address import Address
from workers.sandbox.host import host

on_github = pytest.mark.parametrize("forge", ["github"], indirect=True)


@on_github
def test_set_and_token(rig, forge, shop, monkeypatch, tmp_path_factory):
    def surface(*words, typed=None):
        env = {"HQ_HOME": str(rig.settings.home), "HQ_DATABASE_URL": rig.db.url}
        # A real command has a process of its own, and so surveys the host for its own home.
        host.cache_clear()
        done = CliRunner().invoke(hq, [commands.surface.name, *words], env=env, input=typed)
        host.cache_clear()
        return f"{done.output}{done.exception or ''}"

    def listed(*names):
        (row,) = json.loads(surface("list", "--json"))
        return [row[name] for name in names]

    assert "would show secrets" in surface("set", "shop", "--share", str(rig.settings.home))
    assert listed("shares", "history") == [[], "squash"]
    surface("set", "shop", "--history", "keep", "--site", "Docs.test")
    assert listed("history", "sites") == ["keep", ["docs.test"]]

    data = tmp_path_factory.mktemp("data")
    shop.sh("git push -q origin trunk:next")
    check = 'test "$MODE$(cat .env)" = testnotes'
    given = ("--check", check, "--env", "MODE=test", "--file", f".env={shop.path}/notes.txt")
    more = ("--share", str(data), "--branch", "next", "--bot", "@robot", "--review")
    assert "Passes on the base" in surface("set", "shop", *given, *more)
    assert listed("branch", "forge", "shares") == ["next", "github", [str(data)]]
    with rig.db.read() as tx:
        assert tx.get_one(Hosting, rig.surface.id).bots == ["robot"]
        assert find_surface(tx, "shop").wants_review

    address = Address(forge.site, forge.name)
    save_token(rig.settings, address, "old-${HOME}")
    assert "cannot write" in surface("token", "shop", typed=forge.readers_token)
    assert token_for(rig.settings, address) == "old-${HOME}"
    assert "The token works" in surface("token", "shop", typed=f"{forge.token}\r\n")
    assert token_for(rig.settings, address) == forge.token

    monkeypatch.chdir(data)
    cleared = ("--check", "", "--share", "", "--forge", "none")
    assert "It has no checks" in surface("set", "shop", *cleared)
    assert listed("checks", "shares", "forge") == [[], [], None]
    assert "shop is removed" in surface("remove", "shop")


def test_a_surface_stays_while_an_action_or_a_past_merge_needs_it(scene, shop):
    with scene.db.write() as tx:
        blog = add_surface(tx, "blog", "/srv/blog", "main", Recipe())
        command = add_command(tx, Kind.ACTION, "deploy", Definition(words=("true",)), blog)
        with pytest.raises(Refused, match="hq action remove deploy"):
            remove_surface(tx, blog)
        remove_command(tx, command), tx.flush(), remove_surface(tx, blog)
    rig = Rig(scene, shop.path)
    rig.deliver(), rig.tap("Merge")
    with rig.on("T1") as (tx, task):
        add_surface(tx, "blog", "/srv/blog", "main", Recipe())
        specify(tx, task, PRODUCER, spec(surface="blog"), for_owner=True)
        with pytest.raises(Refused, match="The work of T1"):
            remove_surface(tx, find_surface(tx, "shop"))


@on_github
def test_a_forge_that_is_gone_can_be_left_after_a_cancel(rig, forge):
    rig.deliver()
    forge.github.limit = 404, {}
    with rig.on("T1") as (tx, task):
        with pytest.raises(Refused, match="merge or cancel it first"):
            set_hosting(tx, rig.surface, None)
        cancel(tx, task, OWNER)
    rig.run()
    with rig.db.write() as tx:
        set_hosting(tx, rig.surface, None)
    assert [(each.standing, each.poll_at) for each in rig.pulls()] == [("closed", None)]
