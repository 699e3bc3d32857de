import pytest
from sqlalchemy import insert

from hq_admin.commands import exchange
from hq_core.base.errors import Refused
from hq_core.base.limits import MESSAGE_CHARACTERS
from hq_core.model.goals import Goal
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import Task
from hq_core.records.tasks.records import find_task
from hq_core.rules.team.fold import fold
from hq_core.views.board import search
from hq_core.views.board.index_job import LEFT_TO_A_SEARCH
from hq_core.views.board.search import find_tasks
from hq_core.views.board.search_index import is_behind
from tests.board.test_pages import hq
from tests.scene import PRODUCER
from workers.base.job_context import JobContext
from workers.jobs import index


def found(scene, text, goal_id=None, limit=10):
    with scene.db.write_unlocked() as tx:
        return [task.name for task in find_tasks(tx, goal_id, text, limit)]


def import_tasks(scene, titles):
    new = {"goal_id": 1, "state": "backlog", "origin": "import"}
    with scene.db.write() as tx:
        times = {"created_at": tx.now, "moved_at": tx.now}
        tx.execute(insert(Task), [new | times | {"title": title} for title in titles])


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("REFUNDING partials", ["T5"]),
        ("bags", ["T5"]),  # in the owner's words
        ("spoiled sale", ["T5"]),  # in the specification
        ("refunds.py", ["T5"]),
        ("ДОСТАВКОЙ условие", ["T14"]),
        ("catalog", ["T10"]),
        ("the gift card", ["T13"]),
        ("t11", ["T11"]),
        ("refund courier", []),
        ("refund') | !(x:* & \\ \0 %_", []),
        ("partial':* & \\ \0 %_", ["T5"]),
    ],
)
def test_words_are_found_in_any_form_and_any_part(morning, text, names):
    assert found(morning, text) == names


def test_a_title_ranks_first_and_then_what_is_unclosed(morning):
    assert found(morning, "card", limit=4) == ["T13", "T1", "T14", "T12"]


@pytest.mark.parametrize("text", ["", " ?! ", "a" * 1001])
def test_a_search_with_no_words_or_too_many_is_refused(morning, text):
    with pytest.raises(Refused, match="word"):
        found(morning, text)


def test_a_change_is_found_at_once_and_only_in_its_goal(scene):
    name = scene.specify(title="Зелёный чайник в /api/kettles")
    assert found(scene, "зеленые kettle") == [name]
    scene.specify(name, title="Samovar")
    assert (found(scene, "kettle"), found(scene, "samovar", 1)) == ([], [name])
    with scene.on(name) as (tx, task):
        tx.add(other := Goal(name="other"))
        tx.flush()
        task.goal_id = other.id
    assert (found(scene, "samovar", 1), found(scene, name, 1)) == ([], [])
    assert found(scene, "samovar", other.id) == [name]


def test_folded_words_lead_to_the_survivor(scene):
    survivor = scene.specify()
    with scene.on(duplicate := scene.say("mastercard is declined")) as (tx, task):
        fold(tx, task, find_task(tx, survivor), PRODUCER)
    assert found(scene, "mastercard") == [survivor]
    assert found(scene, duplicate)[0] == duplicate


def test_the_longest_message_does_not_break_the_index(scene):
    words = " ".join(f"w{n:x}" for n in range(MESSAGE_CHARACTERS // 6))
    name = scene.say(f"{'y' * 3000} samovar {words}"[:MESSAGE_CHARACTERS])
    assert found(scene, "samovar") == [name]


def test_a_worker_indexes_an_import_and_old_tasks_are_found(scene, monkeypatch):
    monkeypatch.setattr(search, "NEWEST", 20)
    import_tasks(scene, ["samovar", *["kettle"] * LEFT_TO_A_SEARCH])
    index.run(JobContext(scene.db, scene.settings, scene.claim(JobKind.INDEX), scene.settings.home))
    with scene.db.read() as tx:
        assert not is_behind(tx)
    assert scene.claim(JobKind.INDEX) is None
    assert found(scene, "samovar") == ["T1"]
    assert found(scene, "kettle", limit=2) == ["T101", "T100"]


@pytest.mark.parametrize(
    "forms",
    [
        ("ошибка", "ошибок", "ошибками"),
        ("настройки", "настроек"),
        ("письмо", "писем"),
        ("список", "списков"),
        ("окно", "окон"),
        ("владелец", "владельца"),
    ],
)
def test_a_vowel_that_comes_and_goes_hides_no_form(scene, forms):
    import_tasks(scene, [*(f"Без {form}" for form in forms), "Прочее"])
    for form in forms:
        assert len(found(scene, form.upper())) == len(forms), form


def test_an_imported_id_finds_its_task_first(scene, tmp_path):
    (beads := tmp_path / "issues.jsonl").write_text('{"id": "bd-A1.2", "title": "Kettle"}\n')
    (sheet := tmp_path / "jira.csv").write_text("Issue key,Summary\nSHOP-7,Samovar\n")
    for source in (beads, sheet):
        hq(scene, exchange.hq.commands["import"], str(source))
    scene.say("is shop-7 done?")
    assert (found(scene, " BD-a1.2"), found(scene, "shop-7")) == (["T1"], ["T2", "T3"])
