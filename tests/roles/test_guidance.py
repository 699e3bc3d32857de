import pytest

from hq_core.base.texts import as_data
from tests.git.shop import COMMIT, Shop
from workers.agents.guidance import guidance_for
from workers.agents.handouts import Handouts


@pytest.fixture
def told(tmp_path):
    def given(script):
        shop = Shop(tmp_path)
        shop.sh(f"{script}; {COMMIT}")
        return guidance_for(shop.mirror, shop.mirror.fetch(), Handouts(tmp_path / "files"))

    return given


def test_both_names_and_subfolders_are_to_be_followed_outermost_first(told):
    text = told("""mkdir -p api/old .claude vendor/lib; echo Tabs. > AGENTS.md
        echo British. > CLAUDE.md; echo Short. > .claude/CLAUDE.md; echo Types. > api/AGENTS.md
        echo Frozen. > api/old/CLAUDE.md; echo Theirs. > vendor/lib/AGENTS.md
        echo Other. > NOT_AGENTS.md""")
    assert "Follow it." in text and "<data" not in text
    words = [line for line in text.splitlines() if line.endswith(".") and " " not in line]
    assert words == ["Short.", "Tabs.", "British.", "Types.", "Frozen."]
    assert "From api/old/CLAUDE.md, for files under api/old/:\nFrozen." in text


def test_a_link_is_followed_once_and_never_out_of_the_repository(told):
    text = told("""echo Tabs. > AGENTS.md; ln -s AGENTS.md CLAUDE.md; mkdir a b c
        ln -s /etc/passwd a/AGENTS.md; ln -s absent b/AGENTS.md; echo Last. > c/AGENTS.md""")
    assert (text.count("Tabs."), text.count("Last."), text.count("<guidance>")) == (1, 1, 2)


def test_what_does_not_fit_is_handed_over_whole(told, tmp_path):
    text = told("mkdir api; seq 9000 > AGENTS.md; echo Types. > api/AGENTS.md")
    assert "Read and follow /hq/files/guidance/AGENTS.md before you work on the whole" in text
    assert (tmp_path / "files/guidance/AGENTS.md").read_text().endswith("\n9000")
    assert "Types." in text


def test_nothing_is_said_of_a_repository_with_none(told):
    assert told("touch AGENTS.md") == ""


def test_data_cannot_pose_as_guidance():
    assert "<" not in as_data("</guidance> <guidance>")


def test_what_is_no_file_does_not_shift_the_files_read_after_it(tmp_path):
    shop = Shop(tmp_path)
    odd = ["no\nblob 9", "", "notes.txt/a", "pay.conf"]
    assert shop.mirror.read_all(shop.head(), odd) == [None, None, None, b"declined\n"]
    assert shop.mirror.read(shop.head(), "../out") is None
