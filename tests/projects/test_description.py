import pytest

from tests.projects.made import project
from workers.projects.description import describe

BADGES = "[![CI](https://a.test/b.svg)](https://a.test) [Docs](https://a.test)\n\n"


@pytest.mark.parametrize(
    ("files", "purpose"),
    [
        (
            {"README.md": f"# shop\n\n{BADGES}Sells **tango**\r\nshoes. Try it."},
            "Sells tango shoes. ",
        ),
        ({"readme.md": '<h1>shop</h1>\n<p align="center">Магазин обуви</p>'}, "Магазин обуви. "),
        (
            {"README.rst": "shop\n====\n\n.. image:: a\n   :alt: b c\n\nSells shoes."},
            "Sells shoes. ",
        ),
        ({"README.md": "Old words", "package.json": '{"description": "A shop"}'}, "A shop. "),
        ({"README.md": "# Shoe shop\n\nClick the **Use this template** button"}, "Shoe shop. "),
        ({"README.md": "# shop\n\n## Licence\n\nMIT, by all of us."}, ""),
        ({"README.md": "This project was bootstrapped with [Some App](https://a.test)."}, ""),
        ({"pyproject.toml": "[project]\ndescription = 'Add your description here'"}, ""),
    ],
)
def test_only_what_says_what_the_project_is_describes_it(files, purpose):
    assert describe(project(files | {"src/a.py": ""})).startswith(f"{purpose}In Python. Holds src")


def test_a_workspace_is_described_by_its_packages():
    files = dict.fromkeys(("apps/till/package.json", "apps/till/a.ts", "docs/a.md", "LICENSE"), "")
    assert describe(project(files)) == "In TypeScript. Holds apps/till, docs."
    assert describe(project({})) == ""
