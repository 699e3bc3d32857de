"""The producer knows HQ's manual, and its first request stays small."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from hq_core.base.limits import DOCUMENTS, MANUAL_CHARACTERS, NOTES
from hq_core.model.actors import OWNER
from hq_core.records.goals.documents import Content, keep_document
from hq_core.records.inbox.words import file_words
from hq_core.rules.goals.memory import remember
from hq_core.rules.inbox.answers import answer
from hq_core.views.manual import look_up
from tests.scene import PRODUCER
from tests.standins.model import hq


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("deploy action", "hq action add"),
        ("send email", "A mail action"),
        ("add an MCP server", "hq mcp add"),
        ('restoring a "backup"?', "hq restore"),
        ("goals: Being away", "/away DATE"),
    ],
)
def test_the_manual_gives_the_command(words, found):
    text = look_up(words)
    assert found in text and len(text) < 2 * MANUAL_CHARACTERS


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


def test_a_full_memory_and_a_long_chat_in_russian_stay_under_40_kb(crew):
    def producer(talk):
        yield hq("answer", task=talk.items[0][0], text="Привет!")

    with crew.db.write() as tx:
        for number in range(NOTES):
            for shared in (False, True):
                remember(tx, 1, OWNER, f"{number:02}{'я' * 78}", shared=shared)
        for number in range(DOCUMENTS):
            keep_document(tx, f"{'я' * 38}{number}", Content("a.md", b"text"), "я" * 100)
        for _ in range(40):
            answer(tx, file_words(tx, 1, "идеи?"), PRODUCER, "Вот мысль. " * 100)
    crew.model.producer = producer
    crew.await_state("done", crew.say("привет"))
    crew.await_rest()
    (size,) = crew.model.tacts[0].sizes
    print("SIZE", size)
    assert 30_000 < size < 40_000
