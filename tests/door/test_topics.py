"""Several goals in one chat."""

import pytest

from hq_core.records.chat.proposals import propose
from hq_core.records.goals.find_goal import FIRST_GOAL, find_goal
from hq_core.rules.goals.lifecycle import archive_goal, bind_topic, create_goal
from hq_core.rules.inbox.answers import answer
from hq_core.rules.proposals.plans import PlanProposal
from hq_core.views.chat.cards import card_text
from tests.door.test_kinds import FROM_BOB, NOON
from tests.scene import PRODUCER

BLOG_TOPIC, OTHER_TOPIC = 70, 80


@pytest.fixture
def blog(scene):
    with scene.db.write() as tx:
        bind_topic(tx, goal := create_goal(tx, "blog", ""), BLOG_TOPIC)
    return goal.id


def within(topic):
    """Every message in a topic replies to the one that opened it."""
    opening = {"message_id": topic, "forum_topic_created": {"name": "A topic"}}
    return {"message_thread_id": topic, "is_topic_message": True, "reply_to_message": opening}


def topic_of(sent):
    return int(sent.fields.get("message_thread_id", 0))


def test_words_go_to_their_topics_goal_and_answers_come_back_there(blog, bot, chat, scene):
    said = chat.say("a post?", **within(BLOG_TOPIC))
    chat.say("a plan?", **within(OTHER_TOPIC))
    chat.say("a price?")
    chat.say("a title? #blog")
    chat.say("in the wrong place", **within(BLOG_TOPIC))
    chat.say("/move T5 main")
    tasks = bot.tasks()
    assert [task.goal_id for task in tasks] == [blog, FIRST_GOAL, FIRST_GOAL, blog, FIRST_GOAL]
    for name in (task.name for task in tasks):
        with scene.on(name) as (tx, task):
            answer(tx, task, PRODUCER, f"On {name}.")
    answers = [bot.shown(f"On {task.name}.") for task in tasks]
    assert list(map(topic_of, answers)) == [BLOG_TOPIC, OTHER_TOPIC, 0, BLOG_TOPIC, 0]
    assert answers[0].fields["reply_parameters"]["message_id"] == said["message_id"]
    chat.say("/zzz", **within(BLOG_TOPIC))
    assert topic_of(bot.shown("/zzz")) == BLOG_TOPIC


def test_a_comment_after_a_forward_names_the_goal_and_a_forward_does_not(blog, bot, chat):
    chat.say("#blog news", forward_origin=FROM_BOB, date=NOON)
    assert [task.goal_id for task in bot.tasks()] == [FIRST_GOAL]
    chat.say("write this up #blog", date=NOON + 1)
    assert [task.goal_id for task in bot.tasks()] == [blog]


def test_asking_for_changes_takes_no_message_from_another_topic(blog, bot, chat, scene):
    scene.accepted()
    chat.tap(bot.shown("1 check passed"), "Ask for changes")
    chat.say("a new post", **within(BLOG_TOPIC))
    chat.say("log it too")
    filed = [(task.goal_id, task.about_id) for task in bot.tasks()[1:]]
    assert filed == [(blog, None), (FIRST_GOAL, 1)]


def test_a_card_names_its_goal_while_there_are_several(blog, scene):
    with scene.on(scene.specify()) as (tx, task):
        assert card_text(tx, task).endswith("$0.00 · main")
        archive_goal(tx, find_goal(tx, "blog"))
        assert card_text(tx, task).endswith("$0.00")


def test_a_reply_to_a_plan_goes_to_the_goal_that_proposed_it(blog, bot, chat, scene):
    with scene.db.write() as tx:
        propose(tx, PlanProposal(goal_id=blog, tasks=["Write a post"]))
    chat.say("two posts", reply_to=bot.shown("Write a post"))
    chat.say("a price?")
    assert [task.goal_id for task in bot.tasks()] == [blog, FIRST_GOAL]
