"""Business work through the real `hq up`, with no secret in an agent's hands."""

import re
import subprocess
import sys
from copy import copy

import psycopg
from sqlalchemy import text

from hq_core.model.schema import SCHEMA
from hq_core.records.goals.find_goal import FIRST_GOAL
from tests.actions.mail import PASSWORD, SENDER
from tests.host.admin import HQ
from tests.roles.shelf import change_role
from tests.standins.model import bash, hq, specify

SALES_PASSWORD = "dummy-sales-password-38"
BY_ITEM = "select item, sum(usd) as usd from sales group by item order by item"


def producer(talk):
    for task, state in talk.items:
        if state == "review":
            yield hq("accept", task=task, reason="It does the job.")
        elif "asks for the action" in talk.opening:
            yield hq("offer_action", task=task, checked="I read the letter.")
        else:
            yield specify(task, role="writer", surface=None, title="Thank the customers")


def writer(talk):
    heard = yield hq("lookup", task=talk.task, name="sales-sql", arguments={"query": BY_ITEM})
    yield bash(f"cp {re.search(r'/hq/files/[^ ]+csv', heard)[0]} report.csv; env")
    yield bash('echo "Thank you for buying $(tail -1 report.csv | cut -d, -f1)." > letter.txt')
    yield hq(
        "request_action",
        task=talk.task,
        action="send-letter",
        arguments={"subject": "Thanks; $(echo all)"},
        changes="Every customer gets the letter.",
        way_back="None: mail cannot be recalled.",
    )
    yield hq("submit", task=talk.task, summary="The report and the letter are ready.")


def test_a_sales_report_is_looked_up_and_a_letter_is_shown_and_sent_once(world, databases, mail):
    sales = psycopg.conninfo.make_conninfo(databases.fresh("template0"), password=SALES_PASSWORD)
    with psycopg.connect(sales) as shop:
        shop.execute("CREATE TABLE sales (item text, usd numeric)")
        shop.execute("INSERT INTO sales VALUES ('tea', 2.50), ('cake', 4), ('tea', 3.25)")
    world.model.producer, world.model.role = producer, writer
    world.env["HQ_SECRET_SALES"] = sales
    world.start()
    (world.folder / "send.py").write_text(SENDER)
    subprocess.run(
        [HQ, "secret", "set", "MAIL"], input=f"{PASSWORD}\r\n".encode(), env=world.env, check=True
    )
    world.hq("lookup", "add", "sales-sql", "--postgres", "SALES")
    world.hq(
        "action", "add", "send-letter", "--arg", "subject", "--secret", "MAIL:MAIL_PASSWORD",
        "--", sys.executable, "./send.py", str(mail.port), "{subject}", "{files}/letter.txt",
    )  # fmt: skip
    with world.db.write() as tx:
        change_role(tx, FIRST_GOAL, "writer", {"lookups": ["sales-sql"]})
    world.await_output("HQ is up")

    world.chat.say("What sold? Thank the customers for it.")
    offer = world.await_button("Run it")
    shown = {sent.file_name: sent.content for sent in world.chat.sent if sent.id < offer.id}
    assert shown["report.csv"] == b"item,usd\ncake,4\ntea,5.75\n"
    assert shown["letter.txt"] == b"Thank you for buying tea.\n"
    assert "Subject: “Thanks; $(echo all)”" in offer.text and "cannot be recalled" in offer.text
    assert mail.letters == []

    world.chat.tap(tapped := copy(offer), "Run it")
    world.chat.tap(tapped, "Run it")
    world.await_state("done", "T2")
    world.wait(lambda: any("sent, using [secret]" in sent.text for sent in world.chat.sent))
    assert mail.letters == ["Subject: Thanks; $(echo all)\r\n\r\nThank you for buying tea.\r\n"]
    assert len(world.model.tacts) == 3

    with world.db.read() as tx:
        stored = [tx.execute(text(f"TABLE {name}")).all() for name in SCHEMA.tables]
    seen = [
        [[tuple(row) for row in rows] for rows in stored],
        world.log.read_text(),
        world.chat.calls,
        [talk.requests for talk in world.model.conversations],
    ]
    assert PASSWORD not in repr(seen) and SALES_PASSWORD not in repr(seen)
