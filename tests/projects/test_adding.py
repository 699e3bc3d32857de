import json
import subprocess

import pytest
from click.testing import CliRunner

from hq_admin.commands import hq
from hq_admin.commands import surface as commands
from workers.sandbox.host import host


@pytest.fixture
def surface(scene, tmp_path_factory):
    env = {"HQ_HOME": str(tmp_path_factory.mktemp("home")), "HQ_DATABASE_URL": scene.db.url}

    def run(*words):
        done = CliRunner().invoke(hq, [commands.surface.name, *words], env=env)
        host.cache_clear()
        return f"{done.output}{done.exception or ''}"

    return run


@pytest.fixture
def repository(tmp_path):
    def make(files):
        for path, text in files.items():
            (tmp_path / path).write_text(text)
        script = "git init -q && git add -A && git -c user.name=O -c user.email=o@o commit -qm One"
        subprocess.run(script, shell=True, cwd=tmp_path, env={}, check=True)
        return str(tmp_path)

    return make


def test_a_project_gets_its_toolchain_and_the_checks_that_pass(surface, repository):
    rules = "test:\n\tmake -v | grep 'Make 4.2'\nlint:\n\tfalse\nbuild:\n\ttrue\n"
    files = {"Makefile": rules, ".tool-versions": "make 4.2", "mise.toml": "["}
    said = surface("add", "till", repository(files))
    assert "Passes on the base: make test" in said
    assert "make lint" in said and "mise.toml" in said
    _, till = json.loads(surface("list", "--json"))
    assert (till["toolchains"], till["checks"]) == (["make 4.2"], ["make build", "make test"])
    assert "make 99" in surface("set", "till", "--toolchain", "make@99")
    assert json.loads(surface("list", "--json"))[1] == till


def test_an_unknown_version_adds_nothing(surface, repository):
    said = surface("add", "till", repository({".tool-versions": "make 99"}))
    assert ".tool-versions asks for make 99" in said
    assert "till" not in surface("list")
