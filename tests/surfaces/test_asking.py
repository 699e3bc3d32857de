"""What the chat takes and refuses, before any job runs."""

import pytest

from hq_core.base.errors import Refused
from hq_core.model.jobs import Job
from hq_core.records.chat.proposals import propose
from hq_core.records.chat.time_zone import find_zone
from hq_core.records.delivery.addresses import chat_address
from hq_core.records.delivery.recipe import Recipe
from hq_core.records.delivery.surfaces import find_surface
from hq_core.records.jobs.endings import DIED
from hq_core.rules.surfaces.recipes import RecipeProposal
from hq_core.wiring.jobs import abandon

SHOP = "https://github.com/ann/shop"


def test_an_address_is_read_as_people_paste_it(scene):
    same = [
        "git@github.com:ann/shop.git",
        "ssh://git@git.test:2222/ann/shop",
        "http://git.test/a.git",
    ]
    pasted = [f"{SHOP}/", f"<{SHOP}>", "github.com/ann/shop", f"{SHOP}/tree/main/src?tab=1#top"]
    with scene.db.read() as tx:
        assert [chat_address(tx, each) for each in same] == same
        assert {
            chat_address(tx, each) for each in [*pasted, "Https://www.github.com/ann/shop"]
        } == {SHOP}
        assert chat_address(tx, "https://gitlab.com/a/b/c/-/tree/x") == "https://gitlab.com/a/b/c"


def test_bad_input_gets_its_fix_and_leaves_nothing(scene, phone):
    for line, fix in (
        ("add a /srv/blog", "only there"),
        ("add a file:///srv/blog", "only there"),
        ("add a ~/blog", "only there"),
        ("add a blog", "not a repository's address"),
        ("add a hq://shop", "not a repository's address"),
        ("add a https://ann:hunter2@git.test/a/b", "revoke it"),
        (f"add shop {SHOP}", "choose another name"),
        (f"add {SHOP}", "choose another name"),
        ("new my/blog", "letters, digits"),
        ("new my blog", "/surface new NAME"),
        (f"publish shop {SHOP}", "nothing to publish"),
        ("fix blog", "choose from shop"),
    ):
        with pytest.raises(Refused, match=fix):
            phone.type(f"/surface {line}")
    assert (scene.messages(), scene.claim("surface")) == ([], None)


def test_a_request_outlives_two_workers_and_holds_its_name_meanwhile(scene, phone):
    phone.type("/surface new blog")
    with pytest.raises(Refused, match="still busy"):
        phone.type("/surface new blog")
    for _ in range(3):
        job = scene.claim("surface")
        with scene.db.write() as tx:
            abandon(tx, tx.get_one(Job, job.id), DIED)
    assert (phone.said(), scene.claim("surface")) == (["blog: its worker died"], None)


def test_a_recipe_that_changed_under_its_proposal_is_shown_again(scene, phone):
    with scene.db.write() as tx:
        propose(tx, RecipeProposal(goal_id=1, surface="shop", checks=["make lint\nmake docs"]))
        find_surface(tx, "shop").recipe = Recipe(checks=["make test", "make types"]).model_dump()
    assert phone.said() == [
        "Change the recipe of shop?\nAdds the check: make lint ⏎ make docs\n"
        "DROPS THE CHECK: make test"
    ]
    scene.tap("Change it")
    assert scene.claim("surface") is None
    assert phone.said()[-1].endswith("DROPS THE CHECK: make test\nDROPS THE CHECK: make types")


def test_a_city_is_known_in_both_languages():
    cities = {
        "Europe/Moscow": ["Москва", "moscow."],
        "America/New_York": ["New York", "нью-йорк"],
        "America/Sao_Paulo": ["São Paulo"],
        "Europe/Kyiv": ["Kyiv", "Киев"],
        None: ["", "hello", "Central", "North", "fix the build"],
    }
    for zone, names in cities.items():
        assert {find_zone(name) for name in names} == {zone}
