import json
from dataclasses import asdict
from datetime import timedelta

import pytest

from hq_core.base.errors import Refused
from hq_core.base.limits import COMMAND_TIME
from workers.sandbox_tools.tools import SANDBOX_TOOLS, Bash, Read


def test_the_specs_are_small():
    assert len(json.dumps([asdict(tool.spec()) for tool in SANDBOX_TOOLS.values()])) < 2500


@pytest.mark.parametrize(
    ("timeout", "time"),
    [
        (None, COMMAND_TIME),
        (0, COMMAND_TIME),
        (1e300, COMMAND_TIME),
        (120_000, timedelta(minutes=2)),
        ("120", timedelta(minutes=2)),
    ],
)
def test_a_time_limit_is_taken_as_it_was_meant(timeout, time):
    assert Bash.parse({"command": "true", "timeout": timeout}).time == time


def test_other_agents_habits_are_understood(agent):
    agent.has({"src/a.txt": "one\ntwo\nthree\n"})
    assert agent.gets("Read", path="src/a.txt", start_line="2", end_line=2, pages="", limit="") == (
        "2\ttwo\n[The file has 3 lines. Go on with offset=3.]"
    )
    agent.gets("Edit", path="src/a.txt", old_str="one", new_str=1, description="Shorter")
    assert agent.gets("Grep", query="TWO", include="*.txt", **{"-i": True, "-n": True}) == (
        "src/a.txt:2:two"
    )
    assert agent.gets("Bash", cmd=["bash", "-c", "head -1 a.txt"], workdir="src").startswith("1\n")
    assert "background" in agent.gets("Bash", command="sleep 901 # long", run_in_background=True)
    assert Read.parse({"file_path": "a.pdf", "pages": [1, 3]}).pages == "1,3"


@pytest.mark.parametrize(
    ("tool", "arguments", "named"),
    [
        ("Write", {"file_path": "a"}, "content"),
        ("Write", {"file_path": "a", "content": None}, "content"),
        ("Write", {"file_path": "a", "content": "", "append": True}, "append"),
        ("Edit", {"file_path": "a", "old_string": "a"}, "new_string"),
        ("Read", {"file_path": ""}, "file_path"),
        ("Bash", {"command": []}, "command"),
    ],
)
def test_a_call_whose_meaning_is_not_plain_is_refused(tool, arguments, named):
    with pytest.raises(Refused, match=named):
        SANDBOX_TOOLS[tool].parse(arguments)
