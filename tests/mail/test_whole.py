"""The real `hq up` between Dovecot and an SMTP server, with workers that die."""

import re

from sqlalchemy import select

from hq_core.model.secrets import SecretRequest
from hq_core.model.sources import EventSource, OutsideEvent
from tests.host.processes import those
from tests.mail.conftest import mail
from tests.mail.servers import PASSWORD
from tests.standins.model import hq


def kill_the_client_of(world, server):
    port = int(server.rpartition(":")[2])

    def is_client(process):
        return any(each.raddr and each.raddr.port == port for each in process.net_connections())

    return [each.kill() for each in those(world.processes(), is_client)]


def stored(world, what):
    with world.db.read() as tx:
        return tx.scalars(select(what)).all()


def test_from_a_customers_mail_to_a_sent_reply(world, account, smtp, authority):
    def producer(talk):
        for task, _ in talk.items:
            draft = {"text": "Завтра, простите!" if "unsent draft" in talk.opening else "Завтра."}
            if "Где мой заказ?" in talk.opening or "unsent draft" in talk.opening:
                yield hq("offer_action", task=task, action="mail", arguments=draft, checked="Yes.")
                continue
            if 'from="owner"' in talk.opening:
                servers = {"address": account.user, "imap": account.server, "smtp": smtp.server}
                yield hq("propose", kind="mail", fields=servers | {"words": "Draft replies."})
            yield hq("answer", task=task, text="Noted.")

    def offer_of(text):
        offers = lambda: [s for s in world.chat.sent if s.buttons and s.text.endswith(text)]  # noqa: E731
        return world.wait(offers)[-1]

    def deliver(*mails):
        account.deliver(*mails)
        with world.db.write() as tx:
            tx.scalars(select(EventSource)).one().poll_at = tx.now

    world.model.producer = producer
    world.env["SSL_CERT_FILE"] = str(authority.file)
    world.up()
    world.chat.say("connect my mail")
    proposal = world.wait(lambda: next((s for s in world.chat.sent if "Connect" in s.text), None))
    world.chat.tap(proposal, next(iter(proposal.buttons)))
    world.wait(lambda: stored(world, SecretRequest.id))
    assert stored(world, EventSource) == []
    world.chat.say(PASSWORD)
    world.wait(lambda: any(stored(world, EventSource.cursor)))

    asks = {
        "raw": "<p>Где мой заказ?".encode("koi8-r"),
        "Content_Type": "text/html; charset=koi8-r",
    }
    deliver(mail(**asks))
    draft = world.chat.message("Завтра.") | {"message_id": offer_of("Завтра.").id}
    world.chat.say("warmer", reply_to_message=draft)
    world.chat.tap(offer_of("Завтра, простите!"), "Send it")
    world.wait(lambda: any(sent.text.startswith("Sent: anna@") for sent in world.chat.sent))
    (sent,) = smtp.mails()
    assert (sent["Subject"], sent["In-Reply-To"]) == ("Re: Order 17", "<first@example.org>")
    assert sent.get_content().strip() == "Завтра, простите!"

    # A worker dies between the server's taking a mail and its answer.
    smtp.on_data = lambda _: kill_the_client_of(world, smtp.server) and None
    deliver(mail(**asks, From="bob@example.org", Message_ID="<bob@example.org>"))
    world.chat.tap(offer_of("Завтра."), "Send it")
    world.wait(lambda: any(re.search("outcome .* is unknown", s.text) for s in world.chat.sent))

    # Another dies in the middle of a poll.
    deliver(*(mail(Subject=f"Mail {n}", Message_ID=f"<{n}@example.org>") for n in range(5)))
    world.wait(lambda: "Mail 0" in stored(world, OutsideEvent.title))
    with world.db.write():  # The poll can file no more meanwhile.
        assert kill_the_client_of(world, account.server)
    world.wait(lambda: "Mail 4" in stored(world, OutsideEvent.title))
    assert stored(world, OutsideEvent.count) == [1] * 7 and len(smtp.envelopes) == 2
    seen = [world.log.read_text(), [talk.requests for talk in world.model.conversations]]
    assert PASSWORD not in repr(seen)
