from hq_core.records.delivery.recipe import Recipe
from hq_core.records.delivery.surfaces import add_surface
from hq_core.records.tasks.records import find_task
from hq_core.rules.team.specification import create_task
from tests.scene import PRODUCER, spec
from tests.shop import CHECK, Shop
from tests.standins.model import FIX, bash, hq


def test_the_second_part_builds_on_the_firsts_diff_and_one_tap_lands_both(crew):
    def coder(talk):
        is_second = "changes another repository, shop" in talk.opening
        yield bash("grep '^+card' /hq/files/T2/change.diff > pay.conf" if is_second else FIX)
        yield hq("submit", task="T3" if is_second else "T2", summary="Done.")

    crew.model.role, site = coder, Shop(crew.folder / "site")
    with crew._between_passes:
        name = crew.say()
        with crew.db.write() as tx:
            add_surface(tx, "site", str(site.path), "main", Recipe(checks=(CHECK,)))
            for part in (spec(), spec(surface="site", blocked_by=["T2"])):
                create_task(tx, 1, PRODUCER, part, find_task(tx, name))
    crew.await_button()
    assert "declined" in crew.shop.read("pay.conf")
    crew.tap("Merge")
    crew.await_state("done", "T3")
    assert site.read("pay.conf") == "+" + crew.shop.read("pay.conf") == "+card = accepted\n"
