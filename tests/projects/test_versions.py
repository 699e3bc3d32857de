import pytest

from hq_core.base.errors import Refused
from hq_core.records.delivery.recipe import Outcome
from tests.projects.made import project
from workers.projects import proposal
from workers.projects.proposal import propose
from workers.projects.wishes import Wish
from workers.sandbox import toolchain_store

PUBLISHED = {
    "nodejs": "18.20.8 20.9.0 20.20.2 22.3.0 22.22.3 24.16.0 26.1.0",
    "python": "3.9.23 3.10.4 3.12.3 3.12.9 3.13.5 3.15.1 3.16.0rc1",
    "pnpm": "10.33.0",
    "yarn": "1.22.22 4.13.0",
    "go-nocgo": "1.21.13 1.26.3",
    "rust": "1.75.0 1.96.0",
    "openjdk": "8.0.412 17.0.9 21.0.2 25.0.2",
    "ruby": "3.3.6 3.4.1",
    "php": "8.1.13 8.5.9",
}
PHP_IN_CI = "jobs: {test: {steps: [{with: {php-version: 8.1}}]}}"
MATRIX = """
jobs:
  test:
    strategy: {matrix: {python: [3.8, 3.10, pypy3.11]}}
    steps: [{uses: actions/setup-python@v5, with: {python-version: "${{ matrix.python }}"}}]
"""


@pytest.fixture(autouse=True)
def host(monkeypatch):
    """What the host has: at first, nothing."""
    has = {}
    monkeypatch.setattr(proposal, "host_versions", lambda names: has)
    monkeypatch.setattr(toolchain_store, "stored_versions", lambda name: [])
    monkeypatch.setattr(toolchain_store.programs, "versions_of", lambda p: PUBLISHED[p].split())
    return has


def gradle(version):
    wrapper = "gradle/wrapper/gradle-wrapper"
    url = f"distributionUrl=https://a.test/gradle-{version}-bin.zip"
    return {"build.gradle": "", f"{wrapper}.jar": "", f"{wrapper}.properties": url}


def python(versions):
    return {"pyproject.toml": f"[project]\nrequires-python = '{versions}'"}


@pytest.mark.parametrize(
    ("files", "toolchains"),
    [
        *(
            ({".nvmrc": text}, "node 22.3.0")
            for text in (
                "22.3.0",
                "\ufeff# ours\r\n\r\n v22.3.0 \r\n",
                "v22.3.0\r\n".encode("utf-16"),
                '"22.3.0"',
            )
        ),
        ({".nvmrc": "lts/Iron"}, "node 20"),
        ({".nvmrc": "lts/*"}, "node 24"),
        ({".nvmrc": "20.x", "package.json": '{"engines": {"node": ">=18"}}'}, "node 20"),
        ({".python-version": "3.10\n3.9\n"}, "python 3.10"),
        ({".python-version": "cpython@3.12.3"}, "python 3.12.3"),
        (
            {".tool-versions": "nodejs\t20.9.0 18 # a\njq 1\njava zulu-17.0.2+8\rgolang 1.21"},
            "node 20.9.0, java 17, go 1.21",
        ),
        (
            {"mise.toml": "[tools]\nnode=22\npython=['3.12','3.9']\nruby={version='3.3'}"},
            "node 22, python 3.12, ruby 3.3",
        ),
        ({".ruby-version": "ruby-3.3.6", ".java-version": "1.8"}, "ruby 3.3.6, java 8"),
        ({"rust-toolchain.toml": "[toolchain]\nchannel = '1.75'"}, "rust 1.75"),
        ({"rust-toolchain": "stable\n"}, "rust 1.96"),
        ({"go.mod": "module a\n\ngo 1.22.1\n"}, "go 1.26"),
        (gradle("7.4.2"), "java 17"),
        (gradle("8.10"), "java 21"),
        ({"composer.json": "{}", ".github/workflows/test.yml": PHP_IN_CI}, "php 8.5"),
        (python(">=3.9"), "python 3.13"),
        (python(">=3.9, <3.13"), "python 3.12"),
        (python(">=3.14"), "python 3.15"),
        (python(">=3.9") | {".github/workflows/test.yml": MATRIX}, "python 3.10"),
        ({"web/package.json": "{}", "web/.nvmrc": "18"}, "node 18"),
        ({"package.json": '{"packageManager": "pnpm@10.33.0+sha512.ab"}'}, "node 24, pnpm 10.33.0"),
        ({"package.json": "{}", "yarn.lock": "# yarn lockfile v1"}, "node 24, yarn 1"),
        ({"package.json": "{}", "yarn.lock": "__metadata:\r\n  version: 8"}, "node 24, yarn 4"),
    ],
)
def test_the_recipe_records_the_version_that_the_project_asks_for(files, toolchains):
    proposed = propose(project(files), {})
    assert (", ".join(proposed.recipe.toolchains), proposed.substitutes) == (toolchains, {})


@pytest.mark.parametrize(
    ("text", "allowed", "refused"),
    [
        ("^18.18 || >= 22", "18.20.0 24.0.0", "18.17.0 20.0.0"),
        (">=18.x <21", "20.20.2", "21.0.0 17.0.0"),
        ("~20.9", "20.9.4", "20.10.0"),
        ("18 - 20", "20.20.2", "21.0.0"),
        ("~=3.10", "3.13.0", "3.9.1 4.0"),
        (">=2.7, !=3.0.*", "3.1.0", "3.0.1"),
        ("~> 3.2.1", "3.2.9", "3.3.0"),
        ("^7.4|^8.1", "8.5.0", "8.0.0"),
    ],
)
def test_ranges_of_each_language_are_understood(text, allowed, refused):
    assert list(filter(Wish("any", text).allows, f"{allowed} {refused}".split())) == allowed.split()


def test_the_hosts_version_is_taken_where_it_fits_with_no_look_up(host, monkeypatch):
    host["python"] = "3.11.7"
    assert propose(project(python(">=3.12")), {}).recipe.toolchains == ("python 3.13",)
    monkeypatch.delattr(toolchain_store.programs, "versions_of")
    assert propose(project(python(">=3.9")), {}).recipe.toolchains == ("python 3.11",)


@pytest.mark.parametrize(
    ("files", "substitutes"),
    [
        ({".nvmrc": "20.11.1"}, {"node 20.11.1": "node 20"}),
        ({"rust-toolchain": "nightly-2024-01-01"}, {"rust nightly-2024-01-01": "rust 1.96"}),
    ],
)
def test_a_substitute_is_named(files, substitutes):
    assert propose(project(files), {}).substitutes == substitutes


def test_a_broken_file_is_named_with_the_line():
    files = {
        "web/package.json": '{\n"a": 1,}',
        "mise.toml": "[tools]\nnode",
        "rust-toolchain": "1.75",
    }
    unread = propose(project(files), {}).unread
    assert set(unread) == {"web/package.json", "mise.toml"}
    assert "line 2" in unread["web/package.json"]


def test_a_package_manager_that_conda_forge_lacks_comes_from_npm():
    recipe = propose(project({"package.json": '{"packageManager": "pnpm@8.6.12"}'}), {}).recipe
    assert recipe.setup == "npm install --global pnpm@8.6.12 && pnpm install"
    assert recipe.toolchains == ("node 24",)


def test_an_unknown_version_is_refused_unless_the_owner_chose():
    odd = project({"web/package.json": "{}", "web/.nvmrc": "99"})
    with pytest.raises(
        Refused, match=r"web/.nvmrc asks for node 99.*newest is 26.1.0.*--toolchain"
    ):
        propose(odd, {})
    assert propose(odd, {"toolchains": ["node@22"]}).recipe.toolchains == ("node 22",)
    own = propose(odd, {"checks": ["true"]})
    assert (own.recipe.checks, own.substitutes) == (("true",), {"node 99": "node 24"})


def test_only_the_tests_stay_when_they_fail_on_the_base():
    scripts = '{"scripts": {"test": "a", "lint": "b", "build": "c"}}'
    proposed = propose(project({"package.json": scripts}), {})
    outcomes = [
        Outcome(command=check, exit_code="build" not in check, output="", seconds=0)
        for check in proposed.recipe.checks
    ]
    assert proposed.recipe_after(outcomes).checks == ("npm run build", "CI=true npm test")
    assert proposed.left_out(outcomes) == ["npm run lint"]
