"""`hq --help`, and each command's."""

import pkgutil
from importlib import import_module

import click
import pytest
from click.testing import CliRunner

from hq_admin import commands
from hq_admin.commands import hq


@pytest.fixture(autouse=True)
def every_command():
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        import_module(module.name)


def below(command, *path):
    yield path, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from below(inner, *path, name)


def test_every_command_has_its_section_and_everyday_ones_come_first():
    shown = CliRunner().invoke(hq, ["--help"]).output
    assert "More:" not in shown
    assert shown.index("Every day:") < shown.index("\n  merge ") < shown.index("\n  migrate ")


def test_every_command_answers_h_and_explains_each_option():
    for path, command in below(hq):
        assert "-h, --help" in CliRunner().invoke(hq, [*path, "-h"]).output, path
        options = [each for each in command.params if isinstance(each, click.Option)]
        assert all(each.help for each in (command, *options) if not each.hidden), path


@pytest.mark.parametrize("path", ["say", "memory", "goal memory main", "send --from shop"])
def test_text_with_dashes_is_not_taken_for_a_call_for_help(path, monkeypatch):
    heard, words = [], ("- the price", "ls", "-h")
    for _, command in below(hq):
        if not isinstance(command, click.Group):
            monkeypatch.setattr(command, "callback", lambda text, **_: heard.append(text))
    CliRunner().invoke(hq, [*path.split(), *words])
    assert heard == [words]
