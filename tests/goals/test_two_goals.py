"""The whole path, with the real processes, sandbox, git and loop."""

from tests.standins.model import FIX, bash, hq, specify

POST = "echo 'We take cards.' > news.md && git add news.md && git commit -qm 'Announce cards'"


def producer(talk):
    for task, state in talk.items:
        if state == "review":
            yield hq("accept", task=task, reason="It does the job.")
        elif f'<task id="{task}" state="inbox" from="owner"' in talk.opening:
            aim = {"aim": "Make cards work", "signs": "It is merged", "deadline": "2 days"}
            yield hq("request", task=task, goal="main", **aim)
            yield specify(task, title="Announce cards", role="writer")
        elif f'<task id="{task}" state="inbox" from="goal"' in talk.opening:
            yield specify(task)
        else:
            yield hq("answer", task=task, text="Go on.")


def role(talk):
    yield bash(f"grep accepted pay.conf && {POST}" if "Announce" in talk.opening else FIX)
    yield hq("submit", task=talk.task, summary=f"{talk.task} is ready.")


def test_two_goals_share_a_surface_and_a_request_leads_to_both_merges(world):
    world.model.producer, world.model.role = producer, role
    world.open_shop()
    world.hq("goal", "add", "blog")
    world.chat.say("#blog announce that we take cards")

    def merge(name):
        def line():
            sent = world.chat.sent
            return next((s for s in sent if "Merge" in s.buttons and name in s.text), None)

        world.chat.tap(world.wait(line), "Merge")
        world.await_state("done", name)

    world.await_state("accepted", "T2")
    world.await_state("open", "T1")
    assert world.task("T2").goal_id == 1
    merge("T2")
    merge("T1")

    assert world.git("show", "main:pay.conf") == "card = accepted"
    assert world.git("show", "main:news.md") == "We take cards."
    assert any("It is merged into shop: pay.conf" in talk.opening for talk in world.model.tacts)
    assert "T3/change.diff" in world.model.incarnations[-1].opening
    runs = world.listed("runs", "--goal", "blog")
    assert [run["role"] for run in runs] == ["producer", "producer", "writer", "producer"]
