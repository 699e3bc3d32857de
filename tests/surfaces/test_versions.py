"""A project that moves to another version of a toolchain after it was added."""

import pytest

from hq_core.records.delivery.recipe import Recipe
from tests.forges.rig import Rig
from tests.git.shop import COMMIT, Shop
from tests.standins.model import hq
from workers.projects import version_changes
from workers.projects.wishes import Wish
from workers.sandbox import toolchain_store

PUBLISHED = {
    "make": ["4.4.1", "4.2.1"],
    "node": ["22.3.0", "20.1.0"],
    "go": ["1.26.3"],
    "pnpm": ["10.1.0"],
}


@pytest.fixture
def conda_forge(monkeypatch):
    monkeypatch.setattr(toolchain_store, "published_versions", PUBLISHED.get)
    monkeypatch.setattr(toolchain_store, "stored_versions", lambda name: [])
    monkeypatch.setattr(version_changes, "host_versions", lambda names: {})


def pinning(version):
    return f"echo make {version} > .tool-versions; {COMMIT}"


def test_a_merged_version_is_offered_once_and_the_owners_choice_stands(
    scene, phone, tmp_path, conda_forge
):
    rig = Rig(scene, Shop(tmp_path).path)
    recipe = Recipe(toolchains=["make 4.4"]).model_dump()
    rig.change_surface(recipe=recipe, asked_versions={"make": "4.1"})

    def merge(script):
        rig.deliver(script), rig.tap("Merge"), phone.work()

    merge(pinning("4.1"))
    assert not rig.told("asks for")
    merge(pinning("99"))
    assert rig.told("now asks for make 99, which I cannot fetch") == 1
    merge(pinning("4.2"))
    merge(f"touch other; {COMMIT}")
    assert [text for text in rig.texts() if "recipe" in text] == [
        "In shop, .tool-versions now asks for make 4.2.\n\nChange the recipe of shop?\n"
        "Adds the toolchain: make 4.2\nDrops the toolchain: make 4.4"
    ]
    assert phone.surfaces()["shop"].recipe["toolchains"] == ["make 4.4"]


def test_the_owners_own_commit_is_noticed_when_a_role_starts(crew):
    crew.set_recipe(toolchains=["make"])
    crew.shop.commit({".tool-versions": "make 4.2"})

    def coder(talk):
        yield hq("ask", task="T1", question="Which card?")

    crew.model.role = coder
    crew.specify()
    assert "now asks for make 4.2" in crew.await_button("Change it").text


def test_a_recipe_follows_only_where_its_version_no_longer_fits(conda_forge):
    def follow(name, text, **recipe):
        new = version_changes.follow_versions(Recipe(**recipe), [Wish(name, text)]).recipe
        return [*new.toolchains, *filter(None, [new.setup])]

    assert follow("node", ">=22", toolchains=["node 20", "make"]) == ["node 22", "make"]
    assert follow("go", ">=1.26", toolchains=["go 1.22"]) == ["go 1.26"]
    assert follow("go", ">=1.21.5", toolchains=["go 1.22"]) == ["go 1.22"]
    assert follow("node", "20.1.7", toolchains=["node 20"]) == ["node 20"]
    assert follow("node", "22", toolchains=["make"]) == ["make"]
    from_npm = "npm install --global pnpm@10.2.0 && pnpm install"
    assert follow("pnpm", "10.2.0", toolchains=["pnpm 10.1.0"], setup="pnpm install") == [from_npm]
    assert follow("pnpm", "10.3.0", setup=from_npm) == [from_npm.replace("10.2", "10.3")]
