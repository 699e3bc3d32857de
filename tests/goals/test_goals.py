import pytest

from hq_core.base.errors import Refused
from hq_core.base.storage import preferences
from hq_core.model.tasks import State
from hq_core.records.chat.proposals import propose
from hq_core.records.chat.topics import use_topic
from hq_core.records.goals.find_goal import active_goals, find_goal
from hq_core.records.goals.message_goal import goal_for
from hq_core.records.team.reviews import ask_review
from hq_core.rules.routines.lifecycle import RoutineProposal
from hq_core.rules.steering.pauses import resume
from tests.scene import PRODUCER

MAIN, SHOP, BLOG = 1, 2, 3


def routed(scene, text, topic=None, about=None):
    task = about and scene.task(about)
    with scene.db.read() as tx:
        return goal_for(tx, text, topic, task)


def test_a_message_goes_by_reply_then_topic_then_tag_then_the_current_goal(scene, office):
    office.type("/goal new shop Sell tea")
    office.type("/goal new Блог")
    with use_topic(7):
        office.type("/goal here shop")
    name = scene.say()
    assert routed(scene, "#блог", topic=7, about=name) == MAIN
    assert routed(scene, "#блог", topic=7) == SHOP
    assert routed(scene, "#urgent a post, #БЛОГ.", topic=8) == BLOG
    for untagged in ("see https://a.example/#shop", "#shopping", "#shop-front", "a#shop", "#2"):
        assert routed(scene, untagged) == MAIN
    office.type("/goal shop")
    assert routed(scene, "anything") == SHOP
    assert "▸ shop: 1 under way. Sell tea\n" in office.type("/goal")


def test_a_topic_has_one_goal(scene, office):
    office.add_goal("shop")
    with use_topic(7):
        office.type("/goal here shop")
        office.type("/goal here main")
    with scene.db.read() as tx:
        assert [goal.topic_id for goal in active_goals(tx)] == [7, None]


def test_a_name_that_is_taken_or_cannot_be_a_tag_is_refused(office):
    for name in ["MAIN", "12", "T12", "a/b", "x" * 41, "shop-", "a\0"]:
        with pytest.raises(Refused, match=r"cannot name|already"):
            office.type(f"/goal new {name}")


def test_an_archived_goal_runs_nothing_and_takes_no_message(scene, office):
    with pytest.raises(Refused, match="only goal"):
        office.type("/goal archive main")
    office.add_goal("shop")
    name = scene.say()
    office.type("/goal archive main")
    with scene.db.write() as tx:
        resume(tx)
    assert office.is_idle()
    assert routed(scene, "#main", about=name) == SHOP
    office.type("/goal rename main old")
    office.type("/goal resume old")
    assert scene.tact()[1] == [name]
    with scene.db.read() as tx:
        assert find_goal(tx).name == "shop"


def test_the_limit_on_goals_holds_for_one_from_the_archive_too(office, monkeypatch):
    monkeypatch.setattr("hq_core.rules.goals.lifecycle.GOALS", 2)
    for line in ("/goal new old", "/goal archive old", "/goal new shop"):
        office.type(line)
    for line in ("/goal new blog", "/goal resume old"):
        with pytest.raises(Refused, match="There are 2 goals"):
            office.type(line)


def test_the_producer_moves_words_once(scene, office):
    office.add_goal("shop", "Sell tea")
    name = scene.say()
    with office.tact() as tact:
        assert "- shop: Sell tea" in tact.opening
        tact("move_task", task=name, goal="shop")
        with pytest.raises(Refused, match="no task"):
            tact("answer", task=name, text="Mine after all.")
    assert (scene.task(name).failures, office.said()) == (0, ["T1 is now in shop."])
    with office.tact() as tact:
        assert (tact.run.goal_id, tact.batch) == (SHOP, [name])
        with pytest.raises(Refused, match="moved before"):
            tact("move_task", task=name, goal="main")


def test_the_owner_moves_a_task_with_its_parts_but_no_edge_crosses_goals(scene, office):
    office.add_goal("shop")
    scene.slots = 0
    whole, other = scene.say(), scene.say()
    with office.tact() as tact:
        part = tact.create(parent=whole)
        tact.specify(other, blocked_by=[part])
    with pytest.raises(Refused, match="move the whole"):
        office.type(f"/move {part} shop")
    with pytest.raises(Refused, match="must stay in one goal"):
        office.type(f"/move {whole} shop")
    scene.say()
    with office.tact() as tact:
        tact("plan", task=other, unblock=[part])
    office.type(f"/move {whole} to shop")
    assert [scene.task(each).goal_id for each in (whole, part, other)] == [SHOP, SHOP, MAIN]
    scene.slots = 4
    assert scene.start(part).goal_id == SHOP
    with pytest.raises(Refused, match="stop it"):
        office.type(f"/move {whole} main")


def test_a_busy_goal_starves_no_other(scene, office):
    office.add_goal("shop")
    for _ in range(6):
        scene.specify()
    late = scene.specify(scene.say(goal_id=SHOP))
    scene.slots = 2
    scene.dispatch()
    assert scene.task(late).state is State.WORKING


def test_the_chat_commands_speak_russian(scene, office):
    with scene.db.write() as tx:
        preferences.LANGUAGE.set(tx, "ru")
        propose(tx, RoutineProposal(goal_id=1, text="Отчёт", cron="0 9 * * mon"))
    assert "«Отчёт», по понедельникам в 09:00 (UTC). Первый раз — 11 марта (пн)" in office.said()[0]
    scene.tap("Завести")
    assert office.type("/routines").startswith("R1 · main · по понедельникам в 09:00 ·")
    assert office.type("/goal").startswith("▸ main: в работе 0\n")
    assert office.type("/away до пятницы").startswith("До 8 марта (пт), 09:00")


def test_a_moved_task_leaves_no_tie_and_lacks_no_role(scene, office):
    office.add_goal("shop")
    work = scene.in_review()
    with scene.on(work) as (tx, task):
        review = ask_review(tx, task, PRODUCER).name
    with pytest.raises(Refused, match="move the whole"):
        office.type(f"/move {review} shop")
    office.type(f"/move {(reply := scene.say('and the tea?', about=work))} shop")
    assert scene.task(reply).about_id is None

    with scene.on(done := scene.specify()) as (_, task):
        task.state, task.role = State.DONE, "translator"
    with pytest.raises(Refused, match="no role 'translator'"):
        office.type(f"/move {done} shop")
