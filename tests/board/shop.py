"""A morning in a small shop's headquarters, played through the real rules."""

from datetime import timedelta
from decimal import Decimal

from hq_core.model.actors import HQ
from hq_core.model.budgets import NO_TASK, Booking, Entry
from hq_core.model.goals import Goal
from hq_core.records.chat.questions import withdraw_questions
from hq_core.records.chat.time_zone import set_time_zone
from hq_core.records.delivery.work import Change
from hq_core.records.tasks.records import add_comment
from hq_core.records.tasks.transitions import Move
from hq_core.rules.inbox.answers import answer, ask_owner
from hq_core.rules.steering.phases import phase_of
from hq_core.rules.tasks.close import close
from hq_core.rules.team import incarnations
from hq_core.rules.team.specification import create_task
from tests.scene import PRODUCER, some_work, spec, transcribe

DIFF = """\
diff --git a/shop/refunds.py b/shop/refunds.py
--- a/shop/refunds.py
+++ b/shop/refunds.py
@@ -14,6 +14,7 @@ def refund(order, amount):
     payment = order.payment
-    if amount != payment.amount:
-        raise Refused("Only whole refunds")
+    left = payment.amount - sum(each.amount for each in order.refunds)
+    if not 0 < amount <= left:
+        raise Refused(f"At most {left} can be refunded")
     return provider.refund(payment.id, amount)
"""
TRANSCRIPT = [
    ("heard", "Your task is below.\n" + "Read the specification before you begin.\n" * 20),
    ("said", "I will see how refunds are checked today, then write a failing test."),
    ("call", 'Bash {"command": "pytest tests/test_refunds.py -q"}'),
    ("result", "..F\n1 failed, 2 passed in 0.41s"),
    ("call", 'Edit {"file_path": "shop/refunds.py"}'),
    ("said", "The new test passes. Running the whole suite."),
]


def split(scene, parent, title, covers=None, **changes):
    with scene.on(parent) as (tx, task):
        return create_task(
            tx, task.goal_id, PRODUCER, spec(title=title, **changes), task, covers
        ).name


def merged(scene, name):
    with scene.on(name) as (tx, task):
        withdraw_questions(tx, task)
        close(tx, task, Move.MERGE, HQ)
    return name


def answered(scene, words, about=None):
    with scene.on(name := scene.say(words, about)) as (tx, task):
        answer(tx, task, PRODUCER, "All is well.")
    return name


def at_work(scene, name, phase="work"):
    run = scene.start(name)
    with scene.as_run(run) as (tx, live):
        phase_of(tx, live).name = phase
        transcribe(tx, live.id, TRANSCRIPT)
        for back in range(0, 24, 1 + run.id % 3):
            usd = Decimal(2 + (back * 7 + run.id * 5) % 9) / 100
            tx.add(
                Entry(
                    run_id=run.id,
                    goal_id=run.goal_id,
                    round=0,
                    usd=usd,
                    task_id=run.task_id if back % 5 else NO_TASK,
                    day=tx.now.date() - timedelta(days=back),
                    start_up=False,
                    booking=Booking.SETTLED,
                    input_tokens=9_140,
                    at=tx.now,
                )
            )
    return run


def offered(scene, name):
    with scene.as_run(at_work(scene, name)) as (tx, run):
        change = Change(["shop/refunds.py"], 3, 2, DIFF)
        summary = "A refund may now be any part of what is left. Three tests cover the edges."
        incarnations.submit(tx, run, summary, some_work(), change, {})
        incarnations.close_incarnation(tx, run, "submitted")
    scene.check()
    scene.accept(name)
    scene.now += timedelta(minutes=17)
    return name


def play(scene):
    """T5 waits for its merge, T6 is split in three, and T7 is at work."""
    scene.slots = 2
    with scene.db.write() as tx:
        set_time_zone(tx, "UTC")
        tx.get_one(Goal, 1).purpose = "Open the coffee shop's online store by April."
    for title in (
        "Accept card payments",
        "Show delivery dates in the basket",
        "Fix rounding of VAT on invoices",
        "Compress the product photos",
    ):
        merged(scene, offered(scene, scene.specify(scene.say(title.lower()), title=title)))
    refunds = scene.specify(
        scene.say("people want a refund for one bag, not the whole order. can we do that?"),
        title="Allow partial refunds",
        outcome="Support can refund part of an order, so one spoiled bag does not cost the sale.",
        boundaries="Only the refund rules. Leave the payment provider's client as it is.",
        sources="shop/refunds.py and its tests.",
        done_when="Refunds never add up to more than was paid. Ask if shipping is in doubt.",
    )
    offered(scene, refunds)
    whole = scene.say("Monthly subscriptions: charge every month, let them skip one, and a page")
    charge = split(scene, whole, "Charge subscribers every month", "charge every month")
    skip = split(scene, whole, "Let subscribers skip a month", "skip one", blocked_by=[charge])
    page = split(scene, whole, "Build the subscription page", "and a page", blocked_by=[charge])
    with scene.on(charge) as (tx, task):
        task.priority = 1
    run = at_work(scene, charge, "billing job and its tests")
    with scene.on(charge) as (tx, task):
        add_comment(tx, task, run.actor, "comment", "The schedule is stored, and its tests pass.")
    at_work(scene, scene.specify(title="Speed up the catalogue search"), "profiling")
    scene.now += timedelta(minutes=4)
    letter = {"role": "writer", "surface": None}
    scene.specify(title="Write the launch letter", blocked_by=[skip, page, refunds], **letter)
    scene.specify(title="Compare three couriers' prices", role="researcher", surface=None)
    scene.specify(title="Add gift cards to the checkout")
    scene.specify(title="Перевести условия доставки", **letter)
    with scene.on(scene.say("Free delivery for big orders")) as (tx, task):
        ask_owner(tx, task, PRODUCER, "From what total is delivery free?", ["€40", "€60"])
    answered(scene, "how is it going?")
    scene.say("The logo is blurry on phones")
