"""Cards, the digest and the phrases."""

from datetime import timedelta

import pytest
from fluent.syntax import ast, parse

from hq_core.model.actors import OWNER
from hq_core.records.chat.language import PHRASES, phrase
from hq_core.records.chat.send_queue import CARDS, next_due
from hq_core.records.chat.settings import change_setting
from hq_core.rules.tasks.close import cancel
from hq_core.views.chat.cards import LIVE_CARDS, follow_history
from hq_core.views.chat.digest import digest_if_due
from tests.host.processes import until


def test_a_request_has_one_silent_card_that_follows_it(bot, chat, scene):
    scene.say("thanks")
    name = scene.specify()
    card = bot.shown("T2 Accept card payments\n")
    assert "coder" in card.text and "$0.00" in card.text and not card.loud
    with scene.on(name) as (tx, task):
        cancel(tx, task, OWNER)
    until(lambda: "cancelled" in card.text)
    assert chat.sent == [card]


def test_many_requests_do_not_flood_the_chat_with_cards(scene):
    for _ in range(LIVE_CARDS + 3):
        scene.specify()
    with scene.db.write_unlocked() as tx:
        follow_history(tx)
    assert len(scene.messages()) == LIVE_CARDS


def test_a_card_that_is_still_unsent_when_its_task_closes_is_never_sent(scene):
    with scene.on(scene.specify()) as (tx, task):
        follow_history(tx)
        assert next_due(tx, CARDS)
        cancel(tx, task, OWNER)
        follow_history(tx)
        assert next_due(tx, CARDS) is None


def test_the_digest_comes_once_a_day_and_never_empty(scene):
    def digests(**later):
        scene.now += timedelta(**later)
        with scene.db.write() as tx:
            change_setting(tx, "zone", "Asia/Tokyo")
            digest_if_due(tx)
        return [each.text for each in scene.messages() if each.text.startswith("Since")]

    assert digests() == digests(days=1) == []
    scene.accepted()
    assert digests(hours=14) == []
    (text,) = digests(hours=1)
    assert "1 thing waits for you\n• T1 Accept card payments" in text and "Spent: $0.00" in text
    assert digests(hours=5) == [text]


def phrases_in(path):
    entries = parse(path.read_text()).body
    assert not [entry for entry in entries if isinstance(entry, ast.Junk)], path
    return {entry.id.name for entry in entries if isinstance(entry, ast.Message)}


@pytest.mark.parametrize("english", sorted(PHRASES.glob("en/*.ftl")), ids=lambda path: path.stem)
def test_every_english_phrase_has_a_russian_one(english):
    assert phrases_in(PHRASES / "ru" / english.name) == phrases_in(english)


def test_no_phrase_is_defined_twice():
    names = [name for path in PHRASES.glob("en/*.ftl") for name in phrases_in(path)]
    assert {name for name in names if names.count(name) > 1} == set()


def test_russian_plurals(scene):
    with scene.db.write() as tx:
        change_setting(tx, "language", "ru")
        endings = [phrase(tx, "digest-done", count=n).split()[-1] for n in (1, 3, 11, 21)]
    assert endings == ["задача", "задачи", "задач", "задача"]


def test_settings_from_the_terminal(world):
    shown = world.listed("settings", "--zone", "europe/berlin", "--quiet", "23-8")
    assert (shown["zone"], shown["quiet"]) == ("Europe/Berlin", "23:00-08:00")
    refused = world.run("settings", "--zone", "Mars")
    assert refused.returncode and "is not a time zone" in refused.stderr
