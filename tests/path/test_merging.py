from tests.shop import CHECK
from tests.standins.model import FIX, bash, hq


def test_a_moved_base_is_checked_again_and_a_failure_goes_back_to_the_role(crew):
    def coder(talk):
        yield bash("rm broken" if "the two together" in talk.opening else FIX)
        yield hq("submit", task="T1", summary="Done.")

    crew.model.role = coder
    crew.set_recipe(checks=[CHECK, "test ! -e broken"])
    crew.specify()
    crew.await_button()
    crew.shop.commit({"broken": "", "other.txt": "the owner's\n"})
    moved = crew.shop.git("rev-parse", "main")
    crew.tap("Merge")
    crew.await_text("a check fails on the two together")
    assert crew.shop.git("rev-parse", "main") == moved

    crew.await_button()
    crew.shop.commit({"third.txt": ""})
    crew.tap("Merge")
    crew.await_state("done")
    assert crew.shop.git("ls-files").split() == ["other.txt", "pay.conf", "third.txt"]
    assert crew.task("T1").round == 0


def test_a_conflict_is_laid_out_in_the_roles_clone(crew):
    heard = []

    def coder(talk):
        if "Resolve the conflicts in: pay.conf" in talk.opening:
            heard.append((yield hq("submit", task="T1", summary="Too soon.")))
            yield bash("echo 'card = accepted, logged' > pay.conf")
        else:
            yield bash(FIX)
        yield hq("submit", task="T1", summary="Done.")

    crew.model.role = coder
    crew.specify()
    crew.await_button()
    crew.shop.commit({"pay.conf": "card = declined, logged\n"})
    crew.tap("Merge")
    crew.await_text("conflicts with it")
    crew.await_button()
    crew.tap("Merge")
    crew.await_state("done")
    assert "Conflict markers remain in pay.conf" in heard[0]
    assert crew.shop.read("pay.conf") == "card = accepted, logged\n"


def test_unsaved_changes_hold_a_merge_up_and_the_button_stays(crew):
    crew.specify()
    crew.await_button()
    (crew.shop.path / "pay.conf").write_text("unsaved\n")
    crew.tap("Merge")
    assert "pay.conf" in crew.await_text("is not merged").text
    assert crew.shop.read("pay.conf") == "unsaved\n"
    crew.shop.git("checkout", "pay.conf")
    crew.tap("Merge")
    crew.await_state("done")
    assert crew.shop.read("pay.conf") == "card = accepted\n"
