"""A real Dovecot as a source."""

from datetime import UTC, datetime
from email.message import EmailMessage

import pytest
from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.limits import MIB
from hq_core.base.storage.blobs import load_blob
from hq_core.model.jobs import Job
from hq_core.model.sources import EventSource, OutsideEvent
from hq_core.records.actions.ready_made import mail_definition
from hq_core.records.jobs.leases import WAITING
from hq_core.records.sources.mailbox import Mailbox
from tests.mail.conftest import SENDER, define, keep, mail, offer
from tests.mail.servers import PASSWORD
from tests.sources.conftest import add
from workers.jobs.runners import RUNNERS
from workers.mail import letters
from workers.processes.job_runner import JobRunner


def connect(scene, account, **settings):
    keep(scene)
    usual = {"server": account.server, "user": account.user, "secret": "MAIL"}
    add(scene.db, "mail", Mailbox(**usual | settings))
    poll(scene)


def poll(scene):
    """Returns all the events so far, once their items are due."""
    with scene.db.write() as tx:
        tx.scalars(select(EventSource)).one().poll_at = tx.now
    for job in waiting_polls(scene):
        JobRunner(scene.db, scene.settings, RUNNERS).perform(job)
    scene.wait(seconds=2)
    with scene.db.read() as tx:
        return tx.scalars(select(OutsideEvent).order_by(OutsideEvent.id)).all()


def waiting_polls(scene):
    scene.dispatch()
    with scene.db.read() as tx:
        return tx.scalars(select(Job.id).where(WAITING, Job.kind == "source")).all()


def failure(scene):
    with scene.db.read() as tx:
        return tx.scalar(select(EventSource.failure))


@pytest.mark.parametrize("way", ["server", "starttls"])
def test_only_new_mail_is_filed_once_and_stays_unread(scene, account, way):
    account.deliver(mail("Old.", Message_ID="<old@example.org>"))
    connect(scene, account, server=getattr(account, way))
    account.deliver(
        mail(), mail(), mail("Away.", Message_ID="<a@b>", Auto_Submitted="auto-replied")
    )
    poll(scene)
    (event,) = poll(scene)
    assert event.title == "Order 17" and event.text.endswith("\n\nMy order has not come.")
    assert [b"\\Seen" in flags for flags in account.flags()] == [False] * 4


def test_a_new_uidvalidity_files_nothing_twice_and_loses_nothing(scene, account):
    folder = "Клиенты"
    ancient = mail("Ancient.", Message_ID="<0@example.org>", Date="1 Jan 2020 00:00:00 +0000")
    account.deliver(ancient, mail("Old.", Message_ID=None, Subject="Old"), folder=folder)
    scene.now = datetime.now(UTC)  # Dovecot dates mail by the real clock.
    connect(scene, account, folder=folder)
    account.deliver(mail("One.", Message_ID=None), mail("Two.", Message_ID=None), folder=folder)
    account.deliver(mail("Three."), folder=folder)
    assert len(poll(scene)) == 3
    account.deliver(mail("Four.", Message_ID="<4@example.org>"), folder=folder)
    account.renumber(folder)
    assert [each.text.split()[-1] for each in poll(scene)] == ["One.", "Two.", "Three.", "Four."]


def test_a_30_mb_file_is_named_and_the_others_are_kept(scene, account):
    connect(scene, account)
    made = EmailMessage()
    made.set_content("The film and the bill.")
    made.add_attachment(bytes(30 * MIB), "video", "mp4", filename="film.mp4")
    made.add_attachment(b"%PDF", "application", "pdf", filename="../счёт.pdf")
    account.deliver(made.as_bytes())
    (event,) = poll(scene)
    assert "The film and the bill." in event.text and "20 MiB: film.mp4.)" in event.text
    with scene.db.read() as tx:
        assert {n: load_blob(tx, blob) for n, blob in event.files.items()} == {"счёт.pdf": b"%PDF"}


def test_mail_that_cannot_be_read_comes_as_a_file_and_holds_up_no_other(scene, account):
    connect(scene, account)
    nested = b"Content-Type: message/rfc822\r\n\r\n" * 2000
    account.deliver(nested, mail(raw="Привет".encode("koi8-r")), mail("A\x01", Message_ID="<2@b>"))
    deep, garbled, sound = poll(scene)
    assert "nested too deeply" in deep.text and "names no charset" in garbled.text
    assert [list(each.files) for each in (deep, garbled, sound)] == [["mail.eml"], ["mail.eml"], []]


def test_mail_waits_while_the_sandbox_is_broken(scene, account, monkeypatch):
    connect(scene, account)
    account.deliver(mail())
    with monkeypatch.context() as broken:
        broken.setattr(letters, "PROGRAM", "missing")
        assert poll(scene) == [] and "sandbox" in failure(scene)
    assert [each.title for each in poll(scene)] == ["Order 17"]


def test_a_thread_is_one_task_and_hqs_own_mail_is_skipped(scene, account, smtp, desk, tact):
    connect(scene, account)
    define(scene, mail_definition(smtp.server, SENDER, "MAIL"))
    account.deliver(mail())
    poll(scene)
    offer(tact, text="It comes tomorrow.")
    scene.tap("Send it")
    desk.work()
    own = smtp.mails()[0]["Message-ID"]
    account.deliver(
        smtp.envelopes[0].content,
        mail("Thanks.", Message_ID="<2@example.org>", In_Reply_To=own),
        mail("And more.", Message_ID="<3@example.org>", In_Reply_To="<2@example.org>"),
        mail("A form.", Message_ID="<4@x>", From="help@shop.example", Reply_To="bob@example.org"),
    )
    events = poll(scene)
    assert [scene.task(f"T{each.task_id}").about_id for each in events] == [None, 1, 1, None]
    assert events[-1].reply["to"] == "bob@example.org"


def test_a_wrong_password_folder_or_certificate_is_named(scene, account, monkeypatch):
    connect(scene, account, folder="Support")
    assert "no folder Support: it has INBOX" in failure(scene)
    keep(scene, value="a wrong password")
    poll(scene)
    assert "refused the login" in failure(scene) and "set MAIL again" in failure(scene)
    keep(scene, value=PASSWORD)
    monkeypatch.delenv("SSL_CERT_FILE")
    poll(scene)
    assert "certificate verify failed" in failure(scene)


@pytest.mark.parametrize("server", ["", "https://mail.example", "me:pass@imap.example", "a:99999"])
def test_a_wrong_server_is_refused_unquoted(scene, server):
    with pytest.raises(Refused, match=r"^Write the IMAP server as imap.example.com\[:PORT\].$"):
        add(scene.db, "mail", Mailbox(server=server, user="me", secret="MAIL"))


def test_a_forges_token_is_sent_to_no_mail_server(scene):
    with pytest.raises(Refused, match="only to its forge"):
        add(scene.db, "mail", Mailbox(server="a.example", user="me", secret="HQ_FORGE_TOKEN_A"))
