"""The producer knows HQ's manual, and its first request stays small."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from hq_core.base.limits import MANUAL_CHARACTERS
from hq_core.views.manual import look_up
from tests.standins.model import hq


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("deploy action", "hq action add"),
        ("add an MCP server", "hq mcp add"),
        ('restoring a "backup"?', "hq restore"),
        ("goals: Being away", "/away DATE"),
    ],
)
def test_the_manual_gives_the_command(words, found):
    answer = look_up(words)
    assert found in answer and len(answer) < 2 * MANUAL_CHARACTERS


@pytest.mark.parametrize("words", ["", "*", "щщщ"])
def test_with_no_match_it_gives_its_contents(words):
    assert "goals: Routines;" in look_up(words)


def test_the_manual_is_in_the_wheel(tmp_path):
    root, uv = Path(__file__).parents[2], Path(sys.executable).with_name("uv")
    subprocess.run([uv, "build", "-q", "--wheel", "-o", tmp_path, root], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
    code = "import hq_core.views.manual as m; print(m.__file__, m.look_up('routine'))"
    shown = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert shown.startswith(str(tmp_path)) and "hq routine" in shown


def test_small_talk_is_one_request_of_under_20_kb(crew):
    def producer(talk):
        yield hq("answer", task="T1", text="Привет!")

    crew.model.producer = producer
    crew.say("привет")
    crew.await_text("Привет!")
    crew.await_rest()
    (size,) = crew.model.tacts[0].sizes
    print("SIZE", size)
    assert size < 20_000
