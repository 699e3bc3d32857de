import pytest

from hq_core.base.errors import Refused
from hq_core.records.delivery.recipe import SERVICE_NAMES, Recipe
from workers.sandbox.proposal import propose
from workers.sandbox.services import SERVICES

VENV = "python3 -m venv .venv && .venv/bin/pip install"
PYTEST = (".venv/bin/python -m pytest",)
NODE = '{"scripts": {"test": "jest"}, "dependencies": {"left-pad": "1"}}'


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"checks": [" "]}, "would always pass"),
        ({"setup": "a\0b"}, "not plain text"),
        ({"setup": "a" * 200_000}, "put it in a file"),
        ({"shares": ["data"]}, "not a full path"),
        ({"env": {"A=B": ""}}, "cannot name a variable"),
        ({"files": {"a": "x" * 6_000_000}}, "over 5 MiB"),
        *(({"files": {p: ""}}, "test-only file") for p in ("/a", "a/../../b", ".git/x", "", "a/")),
        *(({"hosts": [h]}, "not a host") for h in ("https://a.test", "a.test:0", "*", "a b")),
        ({"files": {"a": "", "a/b": ""}}, "both a test-only file and a folder"),
        ({"services": ["mysql"]}, "choose postgres or redis"),
    ],
)
def test_a_wrong_value_is_refused_with_its_cause(fields, cause):
    with pytest.raises(Refused, match=cause):
        Recipe(**fields)


def test_values_as_people_type_them_equal_clean_ones():
    typed = Recipe(setup="a\r\nb\r\n", hosts=[" A.Test. "], files={"./a": ""}, shares=["/a/"])
    assert typed == Recipe(setup="a\nb", hosts=["a.test"], files={"a": ""}, shares=["/a"])


def test_every_service_that_can_be_named_exists():
    assert set(SERVICES) == set(SERVICE_NAMES)


@pytest.mark.parametrize(
    ("files", "setup", "checks"),
    [
        ({"README.md": ""}, "", ()),
        ({"shop.py": "", "test_shop.py": ""}, f"{VENV} pytest", PYTEST),
        (
            {"pyproject.toml": "\ufeff[project.optional-dependencies]\r\ntest=[]", "a_test.py": ""},
            f"{VENV} -e '.[test]' pytest",
            PYTEST,
        ),
        (
            {
                "requirements.txt": "",
                "requirements-docs.txt": "",
                "manage.py": "",
                "a/tests.py": "",
            },
            f"{VENV} -r requirements.txt pytest",
            (".venv/bin/python manage.py test",),
        ),
        (
            {"pyproject.toml": "[project]", "uv.lock": 'name = "pytest"', "tests/test_a.py": ""},
            "uv sync",
            PYTEST,
        ),
        ({"package.json": NODE}, "npm install --no-package-lock", ("npm test",)),
        ({"package.json": NODE, "package-lock.json": ""}, "(npm ci || npm install)", ("npm test",)),
        ({"package.json": NODE, "pnpm-lock.yaml": ""}, "pnpm install", ("pnpm test",)),
        ({"package.json": NODE, "yarn.lock": ""}, "yarn install", ("yarn test",)),
        ({"package.json": '{"scripts": {"test": "echo no test specified"}}'}, "", ()),
        ({"package.json": "[", "pyproject.toml": "="}, "", ()),
        (
            {"Cargo.toml": "", "go.mod": ""},
            "cargo fetch && go mod download",
            ("cargo test --workspace --offline", "go test ./..."),
        ),
        ({"Makefile": "test := 1\ncheck: all\n"}, "", ("make check",)),
    ],
)
def test_a_recipe_is_proposed_from_the_projects_files(files, setup, checks):
    recipe = propose(list(files), lambda path: files[path].encode())
    assert (recipe.setup, recipe.checks) == (setup, checks)


def test_a_database_client_proposes_its_service():
    assert propose(["package.json"], lambda _: b'{"dependencies":{"pg":"8"}}').services == (
        "postgres",
    )
