import re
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
