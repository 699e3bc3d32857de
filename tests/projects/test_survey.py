import json

import pytest

from tests.projects.made import project
from workers.projects.survey import survey

VENV = "python3 -m venv .venv && .venv/bin/pip install"
PYTEST = ".venv/bin/python -m pytest"
BUN = "(bun install --frozen-lockfile || bun install)"
CI = ".github/workflows/ci.yml"


def package(scripts=None, **more):
    return json.dumps({"scripts": scripts or {"test": "jest"}, "dependencies": {"a": "1"}, **more})


def workflow(*commands, **job):
    return json.dumps({"jobs": {"test": {"steps": [{"run": each} for each in commands], **job}}})


@pytest.mark.parametrize(
    ("files", "setup", "tests"),
    [
        ({"README.md": ""}, "", []),
        ({"shop.py": "", "test_shop.py": ""}, f"{VENV} pytest", [PYTEST]),
        (
            {"pyproject.toml": "\ufeff[project.optional-dependencies]\r\ntest=[]", "a_test.py": ""},
            f"{VENV} -e '.[test]' pytest",
            [PYTEST],
        ),
        (
            dict.fromkeys(
                ("requirements.txt", "requirements-docs.txt", "manage.py", "a/tests.py"), ""
            ),
            f"{VENV} -r requirements.txt pytest",
            [".venv/bin/python manage.py test"],
        ),
        (
            {
                "pyproject.toml": "[dependency-groups]\ndev=['pytest']",
                "uv.lock": "",
                "a_test.py": "",
            },
            "uv sync --group dev",
            [PYTEST],
        ),
        (
            {
                "pyproject.toml": "[tool.uv.workspace]",
                "a/pyproject.toml": "[project]",
                "a/test_a.py": "",
            },
            "uv sync --all-packages && uv pip install pytest",
            [PYTEST],
        ),
        ({"package.json": package()}, "npm install --no-package-lock", ["CI=true npm test"]),
        (
            {"package.json": package(), "package-lock.json": ""},
            "(npm ci || npm install)",
            ["CI=true npm test"],
        ),
        ({"package.json": package(), "pnpm-lock.yaml": ""}, "pnpm install", ["CI=true pnpm test"]),
        ({"package.json": package(), "yarn.lock": ""}, "yarn install", ["CI=true yarn test"]),
        ({"package.json": package(), "bun.lock": ""}, BUN, ["CI=true bun run test"]),
        ({"package.json": "{}", "bun.lockb": "", "a.test.ts": ""}, BUN, ["CI=true bun test"]),
        ({"package.json": '{"scripts": {"test": "echo no test specified"}}'}, "", []),
        ({"package.json": "[", "pyproject.toml": "=", CI: "a: [", "mise.toml": "tools=3"}, "", []),
        (
            {"Cargo.toml": "", "go.mod": ""},
            "cargo fetch && go mod download",
            ["cargo test --workspace --offline", "go test ./..."],
        ),
        ({"Makefile": "test := 1\ncheck: all\n"}, "", ["make check"]),
        ({"Gemfile": "", "spec/a_spec.rb": ""}, "bundle install", ["bundle exec rspec"]),
        (
            {
                "package.json": "{}",
                "pnpm-workspace.yaml": "packages: [a]",
                "a/package.json": package(),
            },
            "pnpm install",
            ["CI=true pnpm --recursive run test"],
        ),
        (
            {
                "api/requirements.txt": "",
                "api/test_a.py": "",
                "my site/package.json": package(),
                "examples/a/package.json": package(),
            },
            f"(cd api && {VENV} -r requirements.txt pytest) && "
            "(cd 'my site' && npm install --no-package-lock)",
            [f"(cd api && {PYTEST})", "(cd 'my site' && CI=true npm test)"],
        ),
    ],
)
def test_the_setup_and_the_tests_follow_from_the_files(files, setup, tests):
    whole = survey(project(files))
    assert (" && ".join(whole.setup), whole.tests) == (setup, tests)


@pytest.mark.parametrize(
    ("files", "extras"),
    [
        (
            {"package.json": package({"lint": "eslint", "type-check": "tsc", "build": "vite"})},
            ["npm run build", "npm run type-check", "npm run lint"],
        ),
        ({"package.json": package({"lint": "eslint --fix", "build": "tsc --watch"})}, []),
        (
            {
                "package.json": package({"fmt:ci": "prettier -c .", "deploy": "ship"}),
                CI: workflow("npm ci && npm run fmt:ci", "npm run deploy"),
            },
            ["npm run fmt:ci"],
        ),
        (
            {"pyproject.toml": "[project]\n[dependency-groups]\ntyping=['mypy>=1']"},
            [".venv/bin/mypy ."],
        ),
        (
            {
                "setup.py": "",
                CI: workflow("uv run --locked ruff check src\nruff format .", "mypy $(cat list)"),
            },
            [".venv/bin/ruff check src"],
        ),
        (
            {"Cargo.toml": "", CI: workflow("cargo clippy -- -D warnings", "cargo publish")},
            ["cargo clippy --offline -- -D warnings"],
        ),
    ],
)
def test_builds_types_and_lints_are_found_but_none_that_rewrites_or_ships(files, extras):
    assert survey(project(files)).extras == extras


def test_setup_installs_the_tools_of_the_proposed_checks():
    manifest = "[project]\n[project.optional-dependencies]\ntypes=['mypy']\ndocs=['sphinx']"
    whole = survey(project({"pyproject.toml": manifest, CI: workflow("ruff check .")}))
    assert whole.setup == [f"{VENV} -e '.[types]' ruff"]


@pytest.mark.parametrize(
    "files",
    [
        {"package.json": '{"dependencies":{"pg":"8"}}'},
        {"requirements.txt": "psycopg[binary]==3"},
        {CI: workflow(services={"db": {"image": "postgis/postgis:16"}})},
        {".gitlab-ci.yml": "test:\n  services: [postgres]"},
    ],
)
def test_a_database_client_or_a_service_in_ci_proposes_the_service(files):
    assert survey(project(files)).services == ["postgres"]
