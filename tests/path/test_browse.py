import pytest
from PIL import Image

from hq_core.base.errors import Refused
from tests.git.shop import COMMIT, Shop, sh
from tests.standins.model import FIX, bash, hq
from workers.agents.tools.browse import Browse


@pytest.fixture
def look(tmp_path):
    shop = Shop(tmp_path)
    shop.sh(r"""printf '\xef\xbb\xbfone\r\nt\fwo\r\nthree\r\n' > ./-счёт.txt
        git add -A; git commit -qm 'Count to three'
        sed -i s/three/THREE/ ./-счёт.txt; git commit -qam 'Shout the last' --author 'Ada <a@b.c>'
        git switch -qc idea/pay; echo accepted > pay.conf; git commit -qam Accept
        git switch -q main""")
    return lambda **given: Browse.parse({"surface": "shop", **given}).look(shop.mirror)


def test_a_range_is_read_as_models_write_it(look):
    for lines in ("2-3", "L2-L3", "2:", [2, 900], "2, 3", "2..3"):
        assert look(path="-счёт.txt", lines=lines) == "2\tt\fwo\n3\tTHREE\n[The file has 3 lines.]"
    assert look(path="-счёт.txt", lines=1).startswith("1\tone\n[")


def test_the_log_and_blame_say_who_changed_a_line_and_why(look):
    def subjects(**given):
        return [line.partition(": ")[2] for line in look(show="log", **given).splitlines()]

    assert subjects() == ["Shout the last", "Count to three", "change"]
    assert subjects(path="pay.conf") == ["change"]
    assert subjects(pattern="count|nothing") == ["Count to three"]
    of_line = look(show="log", path="-счёт.txt", lines="1")
    assert "Count to three" in of_line and "Shout" not in of_line
    blamed = look(show="blame", path="-счёт.txt", lines="3-50")
    assert "(Ada " in blamed and blamed.endswith("3) THREE") and "one" not in blamed


def test_another_branch_is_listed_and_read_and_the_base_stays(look):
    assert look(show="branches") == "idea/pay\nmain (the base)"
    assert look(path="pay.conf", branch="idea/pay") == "accepted\n"
    assert "Accept" in look(show="log", branch="idea/pay")
    assert look(path="pay.conf") == "declined\n"


def test_a_wrong_call_is_told_its_cause(look):
    for given, cause in [
        ({"path": "pay.conf", "lines": "9-12"}, "the last is 1"),
        ({"path": "pay.conf", "lines": "5-2"}, "such as 40-90"),
        ({"path": "pay.conf", "lines": "all"}, "such as 40-90"),
        ({"show": "blame"}, "needs a file"),
        ({"show": "blame", "path": "gone"}, "no such path"),
        ({"show": "log", "pattern": "("}, "git cannot show"),
        ({"show": "log", "path": "a\0"}, "NUL"),
        ({"branch": "--all"}, "no branch"),
    ]:
        with pytest.raises(Refused, match=cause):
            look(**given)


def test_the_producer_sees_a_picture_and_a_role_gets_skills_and_a_short_setup(crew):
    Image.new("RGB", (30, 20), "red").save(crew.shop.path / "logo.png")
    (skill := crew.shop.path / ".claude/skills/pay").mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\ndescription: For payments.\n---\nCount in cents.")
    sh(crew.shop.path, COMMIT)
    crew.set_recipe(setup="seq 5000")
    heard, usual = [], crew.model.producer

    def producer(talk):
        heard.append((yield hq("browse", surface="shop", path="logo.png")))
        crew.model.producer = usual
        yield from usual(talk)

    def coder(talk):
        heard.append((yield hq("run_setup")))
        heard.append((yield bash("(cd /hq/files; wc -l setup.log; cat guidance/.cl*/*/pay/*)")))
        yield [bash(FIX), hq("submit", summary="Done.")]

    crew.model.producer, crew.model.role = producer, coder
    crew.say("Fix the payments.")
    crew.await_button("Merge")
    assert "image/png" in str(crew.model.tacts[0].requests[1])
    assert "- .claude/skills/pay: For payments." in crew.model.incarnations[0].opening
    assert "exited with 0" in heard[1] and heard[1].endswith("5000") and len(heard[1]) < 400
    assert "5000 setup.log" in heard[2] and "Count in cents." in heard[2]
