"""A Russian owner meets no English, whatever they type and whatever goes wrong."""

import re
from contextlib import nullcontext

import pytest

from bot.commands import all_commands
from bot.incoming.updates import explain
from hq_core.base.errors import Refused
from hq_core.records.chat.outbox import say
from hq_core.records.chat.proposals import propose
from hq_core.records.chat.settings import change_setting
from hq_core.records.delivery.kept import KEPT
from hq_core.records.delivery.operations import operations_of
from hq_core.records.delivery.recipe import Recipe
from hq_core.records.delivery.surfaces import add_surface, note_setup
from hq_core.records.jobs.endings import DIED, Cause, Ending
from hq_core.records.tasks.retries import count_failure
from hq_core.rules.budgets.cool_down import Fault, note_fault
from hq_core.rules.chat.details import show_details
from hq_core.rules.delivery.acceptance import ask_waiver, return_task
from hq_core.rules.delivery.merge_line import request_merge
from hq_core.rules.delivery.merges import report_merge_blocked
from hq_core.rules.delivery.setbacks import conflict_setback, rework
from hq_core.rules.surfaces.requests import request_lost
from hq_core.wiring.proposals import PROPOSALS
from tests.actions.desk import Desk
from tests.door.test_kinds import files_of
from tests.scene import PRODUCER
from workers.git.location import Location

# What the scene's owner and agents wrote, and the names that they gave.
WRITTEN = """Accept card payments fail. Cards work, so people can buy. It does the job. make test
The shop. None. It is wanted. ship main cto lawyer"""
# Roles, tools and the words of commands are typed in English.
NAMES = """analyst coder producer researcher reviewer writer hq git telegram pdf url utc ssh
en ru auto off language zone quiet digest resume remove archive
README Bash Read Edit Write Glob Grep"""
TYPED = {
    "/board": "программист: работает, отчитается до",
    "/task T2": "принята · идёт слияние",
    "/cancel T9": "Задачи 'T9' нет",
    "/resume T1": "T1 не остановлена",
    "/find ?": "Искать нечего",
    "/rules cto": "Роли 'cto' нет",
    "/roles": "программист (coder): Меняет код",
    "/away до пятницы": "До 8 марта (пт), 09:00",
    "/away off": "С возвращением",
    "/settings quiet 23-8": "Тихие часы: 23:00-08:00",
    "/budget месяц 70": "Бюджет на месяц теперь",
    "/stop T1": "T1 остановлена",
}


@pytest.fixture
def russian(scene):
    """Returns a check that all that HQ has said is Russian, and holds the given text."""
    with scene.db.write() as tx:
        change_setting(tx, "language", "ru")
        change_setting(tx, "zone", "UTC")

    def said(expected):
        scene.dispatch()
        messages = scene.messages()
        labels = [label for message in messages for label, _ in message.buttons]
        text = "\n".join([*(message.text for message in messages), *labels])
        assert english_words(text) == set(), text
        assert expected in text

    return said


def english_words(text):
    """Commands, settings, files, addresses and numbered names are the same in each language."""
    commands = r"`.*?`|hq [a-z -]+|(?<!\w)/\w+( [A-Za-z/]+)*"
    prose = re.sub(rf"\S+://\S+|\S+@\S+|{commands}|\w*_\w+|\w+(\.\w+)+|[\w-]*\d[\w-]*", "", text)
    known = re.findall(r"[a-z]+", f"{WRITTEN} {NAMES}".lower())
    return set(re.findall(r"[a-z]{2,}", prose.lower())) - set(known)


def send(scene, typed):
    """Runs a command as the bot does, without Telegram's one message a second."""
    name, _, words = typed.removeprefix("/").partition(" ")
    command = all_commands()[name]
    try:
        with nullcontext(scene.db) if command.is_slow else scene.db.write() as given:
            reply = command.run(given, words)
    except Refused as refusal:
        with scene.db.write() as tx:
            explain(tx, refusal)
    else:
        with scene.db.write() as tx:
            say(tx, reply or "")


def test_the_bot_replies_and_refuses(bot, chat, russian):
    chat.say(photo=[chat.upload(b"pixels")], caption="оплата")
    files_of(bot)
    chat.say("/task T1")
    bot.shown("photo.jpg")
    chat.say("/surface check cto")
    bot.shown("Репозитория 'cto' нет")
    russian("[файл] photo.jpg")


def test_every_command_with_good_bad_and_no_words(scene, russian):
    scene.start(scene.specify())
    with scene.on(scene.accepted()) as (tx, task):
        request_merge(tx, task)
    for typed, reply in TYPED.items():
        send(scene, typed)
        assert any(reply in message.text for message in scene.messages()), typed
    for name in sorted(all_commands().keys() - {"secret"}):
        for words in ("", " T99", " что-то не то"):
            send(scene, f"/{name}{words}")
    russian("Задачи 'T99' нет")


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        (DIED, "рабочий процесс упал"),
        (
            Ending(Cause.FAILED, "the provider rejected its request: Overloaded"),
            "провайдер отклонил запрос: сервис перегружен",
        ),
    ],
)
def test_a_task_that_is_stuck(scene, russian, ending, expected):
    with scene.on(scene.specify()) as (tx, task):
        for _ in range(4):
            count_failure(tx, task, ending)
    russian(expected)


@pytest.mark.parametrize(
    ("errors", "expected"),
    [
        ("fatal: unable to access 'x': Could not resolve host: x", "с таким именем не найден"),
        ("git@x: Permission denied (publickey).\nfatal: Could not read", "не принял ключ SSH"),
        ("remote: Repository not found.\nfatal: repository 'x' not found", "не найден или закрыт"),
    ],
)
def test_a_merge_that_git_holds_up(scene, russian, errors, expected):
    reason = str(Location("https://example.org/shop.git").unreachable(errors))
    with scene.on(scene.accepted()) as (tx, task):
        request_merge(tx, task)
        report_merge_blocked(tx, operations_of(tx, task)[-1], reason)
    russian(expected)


def test_work_that_is_returned_reworked_and_waived(scene, russian):
    with scene.on(scene.accepted()) as (tx, task):
        rework(tx, task, conflict_setback(["pay.conf"]))
    with scene.on(scene.in_review(exit_code=1)) as (tx, task):
        ask_waiver(tx, task, PRODUCER, "Она и раньше падала.")
    with scene.on(scene.in_review()) as (tx, task):
        task.round = task.last_round
        return_task(tx, task, PRODUCER, "Нет теста.", "Сломается снова.")
        show_details(tx, task)
    russian("Почему: Сломается снова.")


def test_money_names_no_lone_goal_and_no_role_in_english(scene, russian):
    with scene.db.write() as tx:
        add_surface(tx, "сайт", f"{KEPT}1", "ствол", Recipe())
    for typed in ("/budget Программист 7", "/budget день 9", "/budget", "/costs"):
        send(scene, typed)
    said = "\n".join(message.text for message in scene.messages())
    assert "программист $7.00" in said and "Сегодня: $0.00 из $9.00" in said
    assert not re.search("[a-z]{2}", said.replace("/budget", "")), said
    send(scene, "/surfaces")
    assert "сайт: хранится в HQ, ствол" in scene.messages()[-1].text
    for typed in ("/goal new блог", "/budget день 4 #блог", "/budget"):
        send(scene, typed)
    russian("блог: Бюджет на день теперь $4.00")
    russian("Сегодня, блог: $0.00 из $4.00\n\nЦель main\nСегодня: $0.00 из $9.00")


def test_a_provider_with_no_credit(scene, russian):
    scene.say()
    with scene.db.write() as tx:
        said = "Your credit balance is too low to access the Anthropic API."
        note_fault(tx, "main", Fault.CREDIT, None, by_probe=False, message=said)
    russian("на счёте не хватает денег")
    russian("у провайдера моделей кончились")


def test_a_surface_that_fails(scene, russian):
    with scene.db.write() as tx:
        note_setup(tx, 1, "exit 127")
    send(scene, "/surfaces")
    send(scene, "/surface check shop")
    russian("код 127")
    job = scene.claim("surface")
    with scene.db.write() as tx:
        request_lost(tx, job.subject_id, Ending(Cause.OUTAGE, "shop has been removed."))
    russian("Репозиторий shop уже убран.")


def test_proposals(scene, russian):
    for kind, fields in {
        "routine": {"text": "Отчёт", "cron": "0 9 * * 1-5"},
        "role": {"role": "lawyer", "lens": "Читает договоры.", "brief": "Ищи риски."},
        "setting": {"name": "digest", "value": "off"},
        "goal": {"name": "cto", "purpose": "Нанять."},
    }.items():
        with scene.db.write() as tx:
            propose(tx, PROPOSALS[kind](goal_id=1, **fields))
        scene.press(scene.messages()[-1].buttons[0][1])
    russian("по будням в 09:00")


def test_an_action(scene, russian, tmp_path):
    desk = Desk(scene, tmp_path)
    desk.define()
    desk.offer(to="anna@example.org")
    russian("Кому: «anna@example.org»")
    russian("Проверил продюсер")
