"""What the board shows, and that its kept counts never drift from the tasks."""

from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import delete, func, insert, literal_column, select, update

from hq_core.model.board import LaneCount
from hq_core.model.goals import Goal
from hq_core.model.lanes import LANE
from hq_core.model.tasks import Task
from hq_core.records.chat.questions import ask
from hq_core.records.goals.find_goal import find_goal
from hq_core.records.tasks.records import find_task
from hq_core.rules.delivery.undos import UndoQuestion
from hq_core.rules.goals.proposals import PauseProposal
from hq_core.rules.team.fold import fold
from hq_core.rules.team.rules import DropRuleQuestion
from hq_core.views.board.dossier import dossier_of
from hq_core.views.board.view import board_of
from tests.board import shop
from tests.scene import PRODUCER


def board(scene, goal=None, **options):
    with scene.db.read() as tx:
        return board_of(tx, find_goal(tx, goal), **options)


def lanes(view):
    return {
        lane: [c.id for c in column.cards] for lane, column in view.lanes.items() if column.count
    }


def dossier(scene, name, most=None):
    with scene.db.read() as tx:
        return dossier_of(tx, find_task(tx, name), most)


def test_each_task_is_in_one_lane_the_owners_first_and_small_talk_in_none(morning):
    view = board(morning)
    assert list(lanes(view).items()) == [
        ("owner", ["T5", "T15"]),
        ("working", ["T7", "T10"]),
        ("inbox", ["T17"]),
        ("ready", ["T12", "T13", "T14"]),
        ("blocked", ["T6", "T8", "T9", "T11"]),
        ("done", ["T4", "T3", "T2", "T1"]),
    ]
    assert all(column.count == len(column.cards) for column in view.lanes.values())
    assert (view.done, view.total) == (4, 14)


def test_a_card_says_what_it_waits_for(morning):
    waits = {c.id: c.waits for column in board(morning).lanes.values() for c in column.cards}
    assert waits["T7"] == "coder: billing job and its tests, checkpoint by 10:55"
    assert waits["T11"] == "waits for T5, T8, T9"
    assert (waits["T12"], waits["T13"]) == ("waits for a free researcher", "waits for a free coder")


def test_a_long_lane_does_not_crowd_out_the_others(morning):
    view = board(morning, shared=7)
    assert [len(cards) for cards in lanes(view).values()] == [2, 1, 1, 1, 1, 1]
    assert view.lanes["blocked"].count == 4


def test_each_goal_has_its_own_board_and_a_stopped_task_needs_the_owner(scene):
    with scene.db.write() as tx:
        tx.add(blog := Goal(name="blog"))
    with scene.on(scene.specify()) as (_, task):
        task.stopped = True
    scene.say("a post", goal_id=blog.id)
    assert lanes(board(scene)) == {"owner": ["T1"]}
    assert lanes(board(scene, "blog")) == {"inbox": ["T2"]}


def test_a_question_of_money_waits_and_a_mere_offer_does_not(scene):
    with scene.on(scene.specify()) as (tx, task):
        ask(tx, PauseProposal(goal_id=1, why=""), "Add $10?", {"add": "Add"}, holds=False)
        ask(tx, UndoQuestion(merge=1), "Merged.", {"undo": "Undo"}, task, holds=False)
        ask(
            tx,
            DropRuleQuestion(goal=1, role="coder", number=1),
            "A new rule.",
            {"drop": "Drop"},
            holds=False,
        )
    view = board(scene)
    assert [asked.line for asked in view.questions] == ["Add $10?"]
    assert lanes(view) == {"ready": ["T1"]}


def test_the_kept_counts_follow_any_change(scene):
    states = st.sampled_from(["inbox", "backlog", "open", "review", "done", "cancelled"])
    step = st.tuples(st.sampled_from(["add", "move", "remove"]), states, st.integers(1, 3))

    @settings(max_examples=15)
    @given(st.lists(step, min_size=3, max_size=8))
    def check(steps):
        with scene.db.write() as tx:
            for what, state, n in steps:
                new = {"goal_id": 1, "state": state, "origin": "import", "title": "x"}
                new |= {"created_at": tx.now, "moved_at": tx.now}
                changes = {
                    "add": insert(Task).values([new] * n),
                    "move": update(Task).where(Task.id % n == 0).values(state=state),
                    "remove": delete(Task).where(Task.id % 5 == n),
                }
                tx.execute(changes[what])
            lane = literal_column(LANE)
            real = select(lane, func.count(Task.id)).where(lane.is_not(None)).group_by(lane)
            kept = select(LaneCount.lane, LaneCount.tasks).where(LaneCount.tasks != 0)
            assert sorted(tx.execute(kept)) == sorted(tx.execute(real))

    check()


def test_a_split_request_shows_which_child_covers_which_words(morning):
    covers = [(child["id"], child["covers"]) for child in dossier(morning, "T6").children]
    assert covers == [("T7", "charge every month"), ("T8", "skip one"), ("T9", "and a page")]
    assert dossier(morning, "T6", most=2).left_out == {"children": 1}
    assert dossier(morning, "T11", most=2).left_out == {"blockers": 1}


def test_a_working_task_shows_its_recent_activity(morning):
    activity = dossier(morning, "T7").activity
    assert [(line["kind"], line["text"]) for line in activity[-2:]] == shop.TRANSCRIPT[-2:]


def test_a_folded_tasks_words_and_sources_show_on_the_survivor(scene):
    survivor = scene.specify(scene.say("cards fail"))
    with scene.on(scene.specify(scene.say("visa too"), sources="bank.log")) as (tx, task):
        fold(tx, task, find_task(tx, survivor), PRODUCER)
    shop.answered(scene, "thanks", about=survivor)
    view = dossier(scene, survivor)
    assert view.words == ["cards fail", "visa too", "thanks"]
    assert [(each["id"], each["sources"]) for each in view.folded] == [("T2", "bank.log")]
    assert lanes(board(scene)) == {"ready": [survivor]}
