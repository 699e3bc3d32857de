import re
import tomllib
from pathlib import Path

import pytest

from hq_core.model.tasks import CLOSED, State
from hq_core.records.tasks.transitions import Move

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["architecture.md", "contributing.md"])
def test_every_path_on_the_page_exists(page):
    text = (ROOT / "docs" / page).read_text()
    paths = re.findall(r"`((?:bot|hq_admin|hq_core|migrations|tests|workers)/[^`]*)`", text)
    assert len(paths) > 10
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_table_of_states_has_every_move_and_no_other():
    section = (ROOT / "docs/architecture.md").read_text().split("## States")[1].split("\n## ")[0]
    rows = [line.replace("`", "").split("|")[1:5] for line in section.splitlines() if "|" in line]
    unclosed = ", ".join(state for state in State if state not in CLOSED)

    def members(cell):
        return set(cell.strip().replace("any unclosed", unclosed).split(", "))

    shown = {what.strip(): tuple(map(members, cells)) for what, *cells in rows[2:]}
    rules = [move.value for move in Move]
    assert shown == {rule.what: (rule.sources, {rule.target}, rule.by) for rule in rules}


@pytest.mark.parametrize("package", ["hq_core.rules", "workers"])
def test_the_module_map_has_the_layers_that_the_import_rules_hold(package):
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
    (layers,) = (c["layers"] for c in contracts["contracts"] if c.get("containers") == [package])
    page = (ROOT / "docs/architecture.md").read_text()
    table = page.split(f"| In `{package.replace('.', '/')}/` |")[1].split("\n\n")[0]
    shown = [re.findall(r"\w+", row.split("|")[1]) for row in table.splitlines()[2:]]
    assert shown == [layer.split(" | ") for layer in layers]
