"""Mail through a real SMTP server: what the owner was shown goes out, once."""

from contextlib import closing

import pytest

from hq_core.base.errors import Refused
from hq_core.records.actions.ready_made import mail_definition
from tests.mail.conftest import SENDER, define, keep, offer
from tests.mail.servers import PASSWORD, Smtp
from tests.sources.conftest import add, send

ANNA = {
    "to": "anna@example.org",
    "subject": "Re: Заказ 17",
    "in_reply_to": "<2@example.org>",
    "references": "<1@example.org> <2@example.org>",
    "thread": "a" * 24,
}
TEXT = "Здравствуйте, Анна!\n\n.\nFrom tomorrow it is *on its way*."


@pytest.fixture
def office(scene, smtp):
    keep(scene)
    define(scene, mail_definition(smtp.server, SENDER, "MAIL"))
    add(scene.db, "mail")
    send(scene.db, "1", "Where is it?", "mail", reply=ANNA)
    scene.wait(seconds=2)


def send_it(desk):
    desk.scene.tap("Send it")
    desk.work()
    desk.scene.wait(minutes=5)
    desk.work()


@pytest.mark.parametrize("to", [{}, {"to": "T1"}, {"to": "Anna <Anna@example.org>", "subject": ""}])
def test_a_reply_goes_to_its_thread_as_it_was_shown(office, scene, desk, tact, smtp, to):
    offer(tact, text=TEXT, **to)
    shown = scene.messages()[-1].text
    assert "send this reply" in shown and shown.endswith(f"\n\n{TEXT}")
    assert "to: anna@example.org\nsubject: re: заказ 17\n" in shown.lower()
    desk.work()
    assert smtp.logins == []
    button = scene.buttons()["Send it"]
    send_it(desk)
    scene.press(button)
    desk.work()
    (sent,) = smtp.mails()
    assert sent.get_content().replace("\r\n", "\n") == f"{TEXT}\n"
    assert (sent["From"], sent["Subject"]) == (SENDER, "Re: Заказ 17")
    assert (sent["In-Reply-To"], sent["References"]) == (ANNA["in_reply_to"], ANNA["references"])
    assert smtp.logins == ["help@shop.example"] and scene.task("T1").state == "done"


def test_the_owner_replies_warmer_twice_and_only_the_last_draft_goes(
    office, scene, desk, tact, smtp
):
    offer(tact, text="No.")
    first = scene.buttons()["Send it"]
    for about, draft, text in (("T1", "No.", "Sorry, no."), ("T2", "Sorry, no.", "So sorry!")):
        scene.say("warmer", about=about)
        scene.press(first)
        assert f"<data>\n{draft}\n</data>" in offer(tact, text=text)
    send_it(desk)
    (sent,) = smtp.mails()
    assert (sent.get_content().strip(), sent["In-Reply-To"]) == ("So sorry!", ANNA["in_reply_to"])
    assert desk.stages() == ["withdrawn", "withdrawn", "done"] and scene.tact() == (None, [])


def test_a_mail_to_someone_else_leaves_the_first_item_open(office, scene, tact):
    offer(tact, text="No.")
    scene.say("and tell Bob", about="T1")
    offer(tact, to="bob@example.org", subject="Anna", text="I told her no.")
    assert scene.task("T1").state == "inbox"


@pytest.mark.parametrize(
    "subject", ["Hi\r\nBcc: eve@example.org", "=?utf-8?q?Hi=0D=0ABcc:_eve@example.org?=", "я" * 200]
)
def test_a_subject_adds_no_header(office, desk, tact, smtp, subject):
    offer(tact, to="bob@почта.рф", subject=subject, text="Hello.")
    send_it(desk)
    (sent,) = smtp.mails()
    assert sent["Subject"] == " ".join(subject.split())
    assert "Bcc" not in sent and "In-Reply-To" not in sent
    assert smtp.envelopes[0].rcpt_tos == ["bob@xn--80a1acny.xn--p1ai"]


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        ({"body": "Hi"}, r"mail\(text, to, subject\) has no argument body"),
        ({"text": " "}, "Give `text`"),
        ({"text": "a" * 3001}, "at most 3,000"),
        ({"text": "pay \u202e001"}, "control characters"),
        ({"text": "Hi", "to": "Anna"}, "no mail address"),
        ({"text": "Hi", "to": "a@example.org\nBcc: b@example.org"}, "no mail address"),
        ({"text": "Hi", "to": "bob@example.org"}, "give `subject`"),
        ({"text": "Hi", "to": ",".join(f"{n}@example.org" for n in range(11))}, "at most 10"),
    ],
)
def test_a_wrong_draft_is_refused_with_what_to_do(office, tact, arguments, why):
    with pytest.raises(Refused, match=why):
        offer(tact, **arguments)


def hang_up(server):
    server.transport.abort()


@pytest.mark.parametrize(
    ("on_data", "stage", "told"),
    [(hang_up, "unknown", "is unknown"), (lambda _: "554 Spam", "failed", "down (554 Spam)")],
)
def test_a_lost_answer_or_a_refusal_is_told_and_not_repeated(
    office, desk, tact, smtp, on_data, stage, told
):
    smtp.on_data = on_data
    offer(tact, text="Hello.")
    send_it(desk)
    assert (len(smtp.envelopes), desk.stages()) == (1, [stage]) and told in desk.chat()


def test_a_recipient_who_was_refused_is_named(office, desk, tact):
    offer(tact, text="Hello.", to="anna@example.org; nobody@example.org")
    send_it(desk)
    assert "Sent: anna@example.org; ✗ nobody@example.org: 550 No such user" in desk.chat()


@pytest.mark.parametrize(
    ("tls", "password", "told"),
    [
        ("first", PASSWORD, "Sent: anna@example.org"),
        ("first", "a wrong password", "set MAIL again"),
        ("none", PASSWORD, "no secure connection"),
    ],
)
def test_the_password_goes_only_under_tls(scene, desk, tact, trusted, tls, password, told):
    with closing(Smtp(trusted, tls)) as server:
        keep(scene, value=password)
        define(scene, mail_definition(server.server, SENDER, "MAIL"))
        scene.say("write to Anna")
        offer(tact, to="anna@example.org", subject="Hi", text="Hello.")
        send_it(desk)
    assert told in desk.chat() and password not in desk.chat()
    assert bool(server.logins) is (tls != "none")
