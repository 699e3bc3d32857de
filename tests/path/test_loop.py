"""The loop gives a weak model a chance, and wastes no request on a good one."""

from sqlalchemy import select

from hq_core.model.team import Activity
from tests.host.processes import until
from tests.roles.shelf import change_role
from tests.standins.model import FIX, Call, bash, hq, specify
from workers.agents.repetition import RepetitionDetector


def first_run(crew, role):
    return until(lambda: next((run for run in crew.runs(role) if run.ended_at), None))


def test_a_task_takes_four_requests_and_its_transcript_is_typed(crew):
    crew.say()
    crew.await_button()
    crew.await_rest()
    assert [len(talk.requests) for talk in crew.model.conversations] == [1, 2, 1]
    with crew.db.read() as tx:
        events = select(Activity.kind, Activity.tool, Activity.failed).order_by(Activity.id)
        assert tx.execute(events.filter_by(run_id=crew.runs("coder")[0].id)).all() == [
            ("heard", "", False),
            ("call", "Bash", False),
            ("result", "Bash", False),
            ("call", "submit", False),
            ("result", "submit", False),
        ]


def test_a_tact_goes_on_after_a_refused_call_in_its_last_turn(crew):
    heard = []

    def producer(talk):
        heard.append((yield [hq("remember", note="first"), hq("answer", task="T1", text="Yes.")]))
        heard.append((yield hq("remember", text="Prices are in euros.")))

    crew.model.producer = producer
    crew.say()
    assert first_run(crew, "producer").state == "finished"
    assert "Refused: text: Field required" in heard[0]
    assert "It is note" in heard[1]


def test_a_producer_that_only_talks_is_reminded_once_of_what_is_undecided(crew):
    def producer(talk):
        yield specify("T1")

    crew.model.producer, crew.slots = producer, 0
    with crew._between_passes:
        crew.say(), crew.say()
    first_run(crew, "producer")
    talk = crew.model.tacts[0]
    assert len(talk.requests) == 3
    assert talk.heard.count("Still undecided: T2.") == 1
    assert crew.task("T2").failures >= 1


def test_a_role_that_stops_short_is_reminded_once(crew):
    def coder(talk):
        yield bash(FIX)

    crew.model.role = coder
    crew.specify()
    assert first_run(crew, "coder").reason == "it ended its turn without submitting"
    talk = crew.model.incarnations[0]
    assert len(talk.requests) == 3
    assert talk.heard.count("This is the only reminder.") == 1


def test_a_circle_is_pointed_out_and_then_ends_the_run(crew):
    heard = []

    def coder(talk):
        while True:
            heard.append((yield bash("cat pay.conf")))

    crew.model.role = coder
    crew.specify()
    assert first_run(crew, "coder").reason == "it kept calling Bash, with the same result"
    assert ["same call four times" in text for text in heard[:6]] == [0, 0, 0, 1, 0, 0]
    assert len(crew.model.incarnations[0].requests) == 7


def test_a_circle_of_several_calls_counts_and_a_test_after_each_edit_does_not():
    circles = RepetitionDetector()
    assert [circles.repeats([step]) for step in "ababab"] == [0, 0, 1, 1, 2, 2]
    circles = RepetitionDetector()
    assert max(circles.repeats([step]) for step in "1t2t3t4t5t") == 1


def test_nothing_runs_after_a_submission_in_the_same_turn(crew):
    def coder(talk):
        yield [bash(FIX), hq("submit", summary="Done."), bash("touch late.txt")]

    crew.model.role = coder
    crew.specify()
    assert "1 file" in crew.await_button().text


def test_a_role_is_told_the_date_and_only_of_tools_that_it_has(crew):
    crew.set_recipe(setup="true")
    with crew.db.write() as tx:
        change_role(tx, 1, "coder", {"tools": ["Read", "NotebookEdit"]})
    heard = []

    def role(talk):
        heard.append((yield Call("Glob", {"pattern": "*"})))
        yield hq("submit", task=talk.task, summary="Nothing is wrong.")

    crew.model.role = role
    crew.specify(role="reviewer")
    first_run(crew, "reviewer")
    crew.specify()
    first_run(crew, "coder")
    reviewer, coder = crew.model.incarnations
    assert "run_setup" not in str(reviewer.requests[0])
    assert "call `run_setup`" in coder.opening
    assert f"{crew.runs('coder')[0].hired_at.year}-" in coder.opening
    assert "pay.conf" in heard[0]
    assert "You have no tool 'Glob'. Yours are: Read, Edit, ask" in heard[1]
