import subprocess
import sys

import pytest

from hq_core.model.jobs import JobKind, by_kind
from hq_core.records.sources.kinds import Script
from hq_core.wiring.names import by_name

EACH_ONCE = [(kind, kind.name) for kind in JobKind]


def test_a_missing_runner_is_named():
    with pytest.raises(TypeError, match="tact job needs one runner, and has 0"):
        by_kind("runner", EACH_ONCE[1:])


def test_a_duplicate_runner_is_named():
    with pytest.raises(TypeError, match="merge job needs one runner, and has 2"):
        by_kind("runner", [*EACH_ONCE, (JobKind.MERGE, "another")])


def test_the_kinds_in_a_released_database_still_load():
    stored = "action backup check incarnation index media merge poll preview publish tact undo walk"
    assert set(stored.split()) <= {kind.value for kind in JobKind}


def test_a_command_that_runs_an_operation_loads_no_model_library():
    code = "import sys, hq_admin.tasks.effects; sys.exit('pydantic_ai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_two_kinds_with_one_name_are_named():
    twin = type("Twin", (Script,), {"__module__": __name__})
    with pytest.raises(TypeError, match="Script and Twin"):
        by_name([Script, twin])
