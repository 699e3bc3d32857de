"""A failing provider and a failing setup show where the owner looks."""

from datetime import timedelta

import pytest

from bot.commands.surfaces import surfaces
from hq_admin.doctor import outside
from hq_core.model.budgets import Trouble
from hq_core.model.chat import Form
from hq_core.records.delivery.recipe import Recipe
from hq_core.records.delivery.surfaces import find_surface
from hq_core.records.delivery.work import Work
from hq_core.records.goals.find_goal import find_goal
from hq_core.views.board.in_chat import LINE_CHARACTERS
from hq_core.views.board.report import board_lines
from hq_core.views.board.view import board_of
from hq_core.views.chat.cards import follow_history, refresh_live_cards
from tests.forges.rig import Rig
from tests.git.conftest import shop
from workers.agents.handouts import Handouts
from workers.agents.prompts import tact_opening
from workers.workspace.mirrors import fetch_base
from workers.workspace.workshop import Workshop

__all__ = ["shop"]

MESSAGE = "529 Our servers are overloaded in your region, and will take requests again soon"


def fail(scene, provider="main"):
    with scene.db.write() as tx:
        times = {"since": tx.now, "until": tx.now + timedelta(seconds=30)}
        tx.add(Trouble(provider=provider, kind="busy", failures=1, message=MESSAGE, **times))
    scene.dispatch()


def cards_and_board(scene):
    with scene.db.write() as tx:
        follow_history(tx), refresh_live_cards(tx)
        board = board_lines(tx, board_of(tx, find_goal(tx, "main")), LINE_CHARACTERS)
    cards = [message.text for message in scene.messages() if message.form is Form.CARD]
    return "\n".join(cards), "\n".join(board)


@pytest.mark.parametrize(
    "begin",
    [
        lambda scene: scene.say(),
        lambda scene: (scene.say(), scene.tact()),
        lambda scene: scene.specify(),
        lambda scene: scene.start(scene.specify()),
    ],
    ids=["before a tact", "in a tact", "before a hire", "in a run"],
)
def test_a_failing_provider_is_named_with_its_message(scene, begin):
    begin(scene), cards_and_board(scene), fail(scene)
    for shown in cards_and_board(scene):
        assert f"the main model provider is failing: {MESSAGE}" in shown
    with scene.db.write() as tx:
        tx.delete(tx.get_one(Trouble, "main"))
    scene.dispatch()
    assert "provider" not in "".join(cards_and_board(scene))


def test_another_providers_trouble_is_not_shown(scene):
    scene.start(scene.specify()), fail(scene, "other")
    assert "provider" not in "".join(cards_and_board(scene))


def test_a_failing_setup_shows_everywhere_until_it_passes(scene, shop, tmp_path):
    rig, _ = Rig(scene, shop.path), scene.say()
    tact, _ = scene.tact()

    def after_setup(script):
        rig.change_surface(recipe=Recipe(setup=script).model_dump())
        base = Work.none_on(fetch_base(scene.db, scene.settings, rig.surface)[1])
        Workshop.open(scene.db, scene.settings, tmp_path, rig.surface, base).set_up()
        with scene.db.write_unlocked() as tx:
            found = next(outside.surface(scene.settings, find_surface(tx, "shop"), None))
            opening = tact_opening(tx, tact, [1], Handouts(tmp_path / "files"))
            return found.level, [found.what, surfaces(tx, ""), opening]

    level, texts = after_setup("echo No lock file; echo See the log; exit 2")
    assert level == "fault"
    assert all("exit 2, No lock file See the log" in text for text in texts)
    level, texts = after_setup("true")
    assert level == "ok" and "No lock file" not in "".join(texts)
