"""HQ's English sentences, as a Russian owner reads them."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest

from hq_core.model.delivery import Stage
from hq_core.model.tasks import CommentKind
from hq_core.model.team import RunState
from hq_core.records.chat.language import (
    OUTSIDE_SENTENCES,
    OWN_SENTENCES,
    PHRASES,
    phrase_in,
    translated,
    who,
)
from hq_core.records.chat.sentences import ANY_TEXT, sentences_in
from hq_core.records.chat.settings import change_setting
from hq_core.records.tasks.transitions import Move
from hq_core.records.team.roles import all_roles

ROOT = Path(__file__).parents[2]
EXAMPLES = {
    "task": "T1",
    "operation": "OP-1",
    "packet": "CP-1",
    "count": "5",
    "day": "2030-03-04",
    "time": "09:00",
}


@pytest.fixture
def tx(scene):
    with scene.db.write() as tx:
        change_setting(tx, "language", "ru")
        yield tx


@cache
def source_texts():
    """All strings, and those that go into a history. Kept trees would slow each later test."""
    places, strings, in_history = {"record": 3, "Ending": 1, "stop_incarnation": 3}, [], []
    files = [path for top in ("bot", "hq_core", "workers") for path in (ROOT / top).rglob("*.py")]
    for node in (node for path in files for node in ast.walk(ast.parse(path.read_text()))):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            strings.append(node.value)
        elif isinstance(node, ast.Call) and (place := places.get(getattr(node.func, "id", ""))):
            given = node.args[place : place + 1]
            in_history += [each.value for each in given if isinstance(each, ast.Constant)]
    return strings, in_history


def is_russian(text):
    return re.search("[а-яё]", text.lower())


def test_each_listed_sentence_is_one_that_hq_writes():
    """If this fails after a sentence was reworded, reword it in phrases/*/translated too."""
    briefs = [path.read_text() for path in (ROOT / "hq_core/records/team/briefs").glob("*.md")]
    source = "\n".join([*source_texts()[0], *briefs])
    composed = (
        "tried-",
        "red-remark",
        "amber-remark",
        "note-remark",
        "by-",
        "packet-",
        "owner-",
        "deferred-",
    )
    lost = [
        (sentence.key, words)
        for sentence in sentences_in(PHRASES / "en", OWN_SENTENCES)
        for words in sentence.words
        if not sentence.key.startswith(composed) and not is_made_of(words.strip(" ."), source)
    ]
    assert lost == []


def is_made_of(words, source):
    """A sentence may be put together from two pieces of the source."""
    cuts = [found.start() for found in re.finditer(" ", words)]
    halves = ((words[:cut].rstrip(":"), words[cut + 1 :]) for cut in cuts)
    return words in source or any(first in source and rest in source for first, rest in halves)


@pytest.mark.parametrize(
    ("files", "slot"), [(OWN_SENTENCES, "reason"), (OUTSIDE_SENTENCES, "said")]
)
def test_each_listed_sentence_is_found_and_has_its_russian(files, slot):
    sentences = sentences_in(PHRASES / "en", files)
    russian = {each.key: each for each in sentences_in(PHRASES / "ru", files)}
    assert russian.keys() == {each.key for each in sentences}
    for sentence in sentences:
        values = [EXAMPLES.get(name, "x") for name in sentence.variables]
        text = "".join(map("".join, zip(sentence.words, [*values, ""], strict=True)))
        first = next(each for each in sentences if each.values_in(text) is not None)
        assert first.key == sentence.key
        assert set(russian[sentence.key].variables) <= set(sentence.variables) - {ANY_TEXT}
        shown = phrase_in("ru", "stuck" if slot == "reason" else "provider-says", **{slot: text})
        assert max(russian[sentence.key].words, key=len).strip() in shown


def test_all_that_a_history_names_is_russian(tx):
    written = source_texts()[1]
    named = [*written, *(move.value.what for move in Move), *Stage, *RunState, *CommentKind]
    named += [role.lens for role in all_roles(tx, 1)]
    assert len(written) > 50
    assert [text for text in named if not is_russian(translated(tx, text))] == []


@pytest.mark.parametrize(
    ("english", "russian"),
    [
        (
            "Not added: a/SKILL.md, line 2: this is not UTF-8. Save it as UTF-8.",
            "Не добавлено: a/SKILL.md, строка 2: файл не в кодировке UTF-8.",
        ),
        ("merge failed", "слияние: сбой"),
        ("OP-3 its worker died", "OP-3 рабочий процесс упал"),
        (
            "coder-7 ended: its context is full",
            "программист больше не работает: у модели закончился контекст",
        ),
        ("Нет теста.\nWhy: упадёт снова", "Нет теста.\nПочему: упадёт снова"),
        (
            "T4 is in review: only accepted work can be merged.",
            "Слить можно только принятую работу, а T4 — на приёмке.",
        ),
        (
            "No answer from git.example.org (ConnectTimeout): check the network.",
            "git.example.org не отвечает (сервер не ответил вовремя): проверьте сеть.",
        ),
        (
            "git fetch failed (bad (tree) 4b82): correct that and try again.",
            "Команда git fetch не удалась (bad (tree) 4b82): исправьте это и попробуйте снова.",
        ),
    ],
)
def test_the_parts_of_a_sentence_are_translated_too(tx, english, russian):
    assert translated(tx, english) == russian


@pytest.mark.parametrize(
    "text",
    [
        "to be honest",
        "the request timed out for a buyer",
        "with care",
        "x" * 5000,
        "OP-1 " * 240,
        "",
    ],
)
def test_other_text_stays_as_it_is(tx, text):
    assert translated(tx, text) == text


def test_an_english_owner_reads_the_original(scene):
    with scene.db.read() as tx:
        assert translated(tx, "its worker died") == "its worker died"
        assert [who(tx, name) for name in ("owner", "coder-7", "lawyer-2")] == [
            "you",
            "coder",
            "lawyer",
        ]


@pytest.mark.parametrize("code", ["en", "ru"])
def test_a_long_question_is_asked_whole(code):
    plan = "\n".join(f"{n}. Step" for n in range(1000))
    assert phrase_in(code, "question", task="T1", question=plan) == f"T1: {plan}"
