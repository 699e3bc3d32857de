import pytest

from hq_core.base.errors import Refused
from hq_core.records.chat.questions import open_questions
from hq_core.records.tasks.records import comments_of
from hq_core.rules.chat.merge_buttons import CHANGES, DETAILS, tap_extra
from hq_core.rules.delivery.merge_line import request_merge
from hq_core.rules.delivery.merges import record_merge
from hq_core.rules.inbox.answers import answer, ask_owner
from hq_core.rules.team.incarnations import QUESTIONS, ask_question, close_incarnation
from hq_core.rules.team.tacts import task_to_decide
from tests.door.test_kinds import FROM_BOB, NOON
from tests.host.processes import until
from tests.scene import PRODUCER


def test_a_late_forward_voids_the_decision_in_flight(bot, chat, scene):
    chat.say("look at this", date=NOON)
    bot.settle()
    tact, _ = scene.tact()
    chat.say("cards fail", forward_origin=FROM_BOB, date=NOON + 1)
    assert len(bot.tasks()) == 1
    with pytest.raises(Refused, match="changed after"), scene.as_run(tact) as (tx, run):
        task_to_decide(tx, run, "T1")


def test_an_edit_is_a_revision_that_reaches_the_producer_once(bot, chat, scene):
    said = chat.say("fix cards")
    bot.settle()
    scene.specify("T1")
    for text in ("fix cards", "fix Visa", "fix Amex"):
        chat.edit(said, text=text)
    assert bot.parts() == [("words", "fix cards"), ("edit", "fix Visa"), ("edit", "fix Amex")]
    _, notice = bot.tasks()
    assert notice.about_id == 1 and "fix Amex" in notice.body


def test_an_edit_takes_the_button_until_the_producer_has_seen_it(bot, chat, scene):
    said = chat.say("fix cards")
    bot.settle()
    scene.accepted(scene.specify("T1"))
    line = bot.shown("1 check passed")
    chat.tap(line, "Merge")
    chat.edit(said, text="fix cards, but not Amex")
    until(lambda: not line.buttons)
    assert scene.task("T1").state == "review"
    assert "merge withdrawn" in scene.history("T1")


def test_replies_are_about_their_task(bot, chat, scene):
    said = chat.say("is it hard?")
    bot.settle()
    with scene.on("T1") as (tx, task):
        answer(tx, task, PRODUCER, "No. **Shall I?**")
    reply = bot.repliable("No. Shall I?")
    assert reply.fields["reply_parameters"]["message_id"] == said["message_id"]
    chat.say("yes, do that", reply_to=reply)
    chat.say("and the site", reply_to=said)
    chat.edit(said, text="is it easy?")
    assert [task.about_id for task in bot.tasks()] == [None, 1, 1, 1]


def test_a_typed_reply_answers_the_question(bot, chat, scene):
    with scene.on(scene.say()) as (tx, task):
        ask_owner(tx, task, PRODUCER, "Which cards?", ["Visa", "All"])
    question = bot.repliable("Which cards?")
    chat.say("only Amex", reply_to=question)
    until(lambda: not question.buttons)
    assert len(bot.tasks()) == 1
    assert bot.parts()[-1] == ("words", "only Amex")
    with scene.on("T1") as (tx, task):
        assert comments_of(tx, task)[-1].text == "only Amex"


def test_a_roles_fourth_question_comes_whole_and_takes_a_typed_reply(bot, chat, scene):
    with scene.on(name := scene.specify()) as (_, task):
        task.questions = QUESTIONS
    with scene.as_run(scene.start(name)) as (tx, run):
        ask_question(tx, run, "Here is the background. " * 40 + "Which bank?")
        close_incarnation(tx, run, "asked")
    first = bot.repliable("Which bank?")
    assert first.loud and scene.start(name) is None
    chat.say("/board")
    (again,) = until(lambda: [s for s in chat.sent if s.text == first.text and s is not first])
    until(lambda: not first.buttons)
    chat.say("Sparkasse", reply_to=first)
    until(lambda: not again.buttons)
    assert len(bot.tasks()) == 1
    with scene.on(name) as (tx, task):
        assert comments_of(tx, task)[-1].text == "Sparkasse"
    assert scene.start(name)


def test_a_backlog_of_replies_and_edits_is_filed_as_it_would_be_live(bot, chat, scene):
    with scene.on(scene.say()) as (tx, task):
        ask_owner(tx, task, PRODUCER, "Which text?", ["Any"])
    question = bot.repliable("Which text?")
    bot.close()
    said = chat.say("fix cards", date=NOON)
    chat.edit(said, text="fix Visa")
    chat.say("and Amex", reply_to=said, date=NOON + 5)
    for part in ("x" * 3000, "its end"):
        chat.say(part, reply_to=question, date=NOON + 10)
    chat.say("something else", date=NOON + 20)
    bot.start()
    assert [task.about_id for task in bot.tasks()] == [None, None, 2, None]
    assert bot.parts("T2") == [("words", "fix cards"), ("edit", "fix Visa")]
    assert scene.task("T2").title == "fix Visa"
    assert [text for _, text in bot.parts("T1")[-3:]] == [question.text, "x" * 3000, "its end"]
    until(lambda: not question.buttons)


def test_details_and_asking_for_changes_keep_the_merge_button(bot, chat, scene):
    scene.accepted()
    for key in (DETAILS, CHANGES):
        with scene.on("T1") as (tx, task):
            tap_extra(tx, open_questions(tx, task)[0], key)
    details = bot.shown("Asked:\ncard payments fail")
    assert "Cards work." in details.text and "make test → exit 0" in details.text
    # The scene's diff names no file, so the page cannot show it, and it is sent too.
    page, diff = until(lambda: (files := [s for s in chat.sent if s.file_name])[1:] and files)
    assert page.file_name == "T1.html" and b"Cards work." in page.content
    assert (diff.file_name, diff.content) == ("T1.diff", b"+card = accepted")
    assert bot.shown("What should change").fields["reply_markup"]["force_reply"]
    chat.say("log it too")
    chat.say("something else")
    assert [task.about_id for task in bot.tasks()] == [None, 1, None]
    assert "Merge" in bot.shown("1 check passed").buttons


def test_commands_hints_and_paths(bot, chat, scene):
    scene.say()
    for text in ("/bord", "/zzz", "/cancel T9", "/cancel t1", "/surfaces", "/HELP@hq_test_bot"):
        chat.say(text)
    chat.say("/api/pay returns 500")
    chat.say("/checkout is slow")
    assert [task.title for task in bot.tasks()[1:]] == ["/api/pay returns 500", "/checkout is slow"]
    for text in ("mean /board?", "no command /zzz", "no task 'T9'", "T1 is cancelled", "/srv/shop"):
        assert not bot.shown(text).loud
    assert "/settings" in bot.shown("colleague").text
    (menu,) = until(lambda: [fields for method, fields in chat.calls if method == "setMyCommands"])
    assert {"board", "cancel", "help"} <= {each["command"] for each in menu["commands"]}


def test_undo_by_command_asks_first(bot, chat, scene):
    with scene.on(scene.accepted()) as (tx, task):
        record_merge(tx, request_merge(tx, task), ("a" * 40, "b" * 40))
    scene.say()
    for text in ("/undo", "/undo T2", "/undo T1"):
        chat.say(text)
    assert bot.shown("Say which task") and bot.shown("T2 has no merge to undo")
    assert list(bot.shown("back out of shop?").buttons) == ["Yes, undo it", "Keep it"]


def test_the_language_follows_the_client_until_it_is_set(bot, chat):
    chat.language = "ru-RU"
    chat.say("/surfaces")
    bot.shown("1 проверка")
    chat.say("/settings language en")
    chat.say("/settings quiet 25-8")
    bot.shown('"25" is not a time of day')
