import re
from pathlib import Path

TESTS = Path(__file__).parents[1]


def test_each_claim_names_a_test_that_exists():
    page = (TESTS.parent / "docs/security.md").read_text()
    cells = re.findall(r"^\| (?!Claim|---).+ \| (.*) \|$", page, re.M)
    assert cells
    for cell in cells:
        first, *words = re.findall(r"`(.+?)`", cell)
        file = TESTS / first
        assert words, cell
        for word in words:
            if word.endswith(".py"):
                file = TESTS / word
            else:
                assert f"def test_{word}" in file.read_text(), cell
