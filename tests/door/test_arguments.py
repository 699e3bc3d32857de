"""No command does the same with words that it cannot use as it does without them."""

import pytest

from bot.commands import all_commands
from hq_core.base.errors import Refused

STRAY = "add zzz qqq"
# These take any text, or never see an argument: see test_secrets.py.
FREE = {"memory", "find", "secret"}


def outcome(scene, name, argument):
    command = all_commands()[name]
    try:
        if command.is_slow:
            return command.run(scene.db, argument)
        with scene.db.write() as tx:
            return command.run(tx, argument)
    except Refused as refusal:
        return refusal


def test_each_command_notices_its_arguments(scene):
    for name in sorted(all_commands().keys() - FREE):
        with_words = outcome(scene, name, STRAY)
        assert isinstance(with_words, Refused) or with_words != outcome(scene, name, ""), name


@pytest.mark.parametrize(("name", "argument"), [("goal", "pause main now"), ("move", "T1 T2 main")])
def test_a_word_too_many_changes_nothing(scene, name, argument):
    scene.say(), scene.say()
    refusal = outcome(scene, name, argument)
    assert isinstance(refusal, Refused) and f"/{name}" in str(refusal)
