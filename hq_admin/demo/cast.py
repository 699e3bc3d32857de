"""What the demo's agents do. The coder's first report is false."""

from hq_admin.demo.scripted_model import Conversation, Steps, bash, hq

CHECK = "python3 -B -m unittest"
_PATCH = """sed -i '/number.isdigit/i\\    number = number.{}' checkout.py"""


def producer(talk: Conversation) -> Steps:
    for task, state in talk.items:
        if state == "inbox":
            yield hq(
                "specify",
                task=task,
                title="Accept card numbers typed with spaces",
                role="coder",
                surface="shop",
                outcome="Buyers can pay by card, however they space the number.",
                boundaries="Leave the tests as they are.",
                sources="checkout.py and its tests.",
                deliverable="A commit.",
                done_when="The tests pass. Ask if the payment provider must change.",
            )
            continue
        # The producer believes the summary, as a careless model would.
        verdict = yield hq("accept", task=task, reason="The coder says that the tests pass.")
        if verdict.startswith("Refused"):
            what = "Spaces inside the number still decline the card."
            yield hq("return_task", task=task, what=what, why="HQ saw the tests fail.")


def coder(talk: Conversation) -> Steps:
    if "HQ saw" not in talk.opening:
        yield bash(f"{_PATCH.format('strip()')} && git commit -qam 'Trim card numbers'")
        yield hq("submit", task=talk.task, summary="Fixed. All tests pass.")
    else:
        fix = """sed -i 's/strip()/replace(" ", "")/' checkout.py"""
        yield bash(f"{fix} && {CHECK} && git commit -qam 'Ignore spaces in card numbers'")
        yield hq("submit", task=talk.task, summary="Spaces are ignored now, and I ran the tests.")
