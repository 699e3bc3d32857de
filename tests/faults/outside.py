"""The world beyond git: two sources of events, a mail server and an MCP server.

A mail, a call and a proposed skill each carry a mark, such as `mail-3`, from offer to effect.
"""

import json
import logging
import re
import threading
from collections import Counter
from contextlib import suppress
from decimal import Decimal

import httpx
from sqlalchemy import func, select, update

from hq_core.base.errors import Unavailable
from hq_core.model.actions import Kind
from hq_core.model.skills import Skill
from hq_core.model.sources import EventSource, OutsideEvent
from hq_core.records.actions.catalogue import add_command
from hq_core.records.actions.definition import Definition
from hq_core.records.actions.ready_made import mail_definition
from hq_core.records.sources.watch import Watch
from hq_core.records.sources.webhook import Webhook
from tests.mail.servers import Authority, Smtp
from tests.mcp_servers.crm import Crm
from tests.sources.conftest import add

MARK = re.compile(r"\b(?:mail|call|skill)-\d+")
TERMS = {"usd": Decimal(1000), "rate": 1000, "words": "Answer by mail."}
HOOK_KEY = "dummy-hook-key"

# At each login, aiosmtpd warns of a field that it uses itself.
logging.getLogger("mail.log").setLevel(logging.ERROR)


class Outside:
    def __init__(self, flow, folder):
        self.events = []  # their keys, which are the marks of the mails that answer them
        self._flow, self._watched, self._unposted = flow, folder / "watched", []
        self._over, self._thread = threading.Event(), threading.Thread(target=self._live)
        self._watched.touch()
        authority = Authority(folder)
        flow.world.env |= {"SSL_CERT_FILE": str(authority.file), "HQ_SECRET_HOOK_HOOK": HOOK_KEY}
        self.smtp, self.crm = Smtp(authority), Crm(flow.world.hq, folder)
        self.smtp.on_data = self._lose_the_answer
        self.loses_an_answer = None  # called when the mail server has done so

    def connect(self):
        world = self._flow.world
        mail = mail_definition(self.smtp.server, "help@shop.example", "MAIL")
        with world.db.write() as tx:
            add_command(tx, Kind.ACTION, "mail", mail)
            add_command(tx, Kind.LOOKUP, "watched", Definition(words=("cat", str(self._watched))))
        add(world.db, "hook", Webhook(), **TERMS)
        add(world.db, "watch", Watch(lookup="watched", existing=True), **TERMS)
        self.crm.add()
        self._thread.start()

    def close(self):
        self._over.set()
        if self._thread.is_alive():
            self._thread.join()
        self.smtp.close()

    def happen(self, key):
        """By turns it is posted to the webhook, twice, or appears in what the watch reads."""
        self.events.append(key)
        if len(self.events) % 2:
            self._unposted += [key, key]
        else:
            with self._watched.open("a") as watched:
                watched.write(json.dumps({"id": key, "text": key}) + "\n")

    def is_all_filed(self):
        filed = self._flow.ask(lambda tx: tx.scalar(select(func.count(OutsideEvent.id))))
        return not self._unposted and (filed or 0) >= len(self.events)

    def effects(self, tx):
        """How often each mark has taken effect."""
        subjects = [mail["Subject"] for mail in self.smtp.mails()]
        titles = [call["title"] for call in self.crm.calls()]
        return Counter(MARK.findall(str([subjects, titles, tx.scalars(select(Skill.name)).all()])))

    def _live(self):
        with httpx.Client(trust_env=False, timeout=30) as client:
            while not self._over.wait(0.5):
                if self._unposted:
                    self._post(client, self._unposted[0])
                elif not self.is_all_filed():
                    self._hasten_the_watch()

    def _post(self, client, key):
        """As a sender does, it tries until it is told that the event is stored."""
        url = f"http://127.0.0.1:{self._flow.world.port}/hooks/hook"
        signed = {"authorization": f"Bearer {HOOK_KEY}"}
        with suppress(httpx.TransportError):
            if client.post(url, json={"key": key, "text": key}, headers=signed).is_success:
                del self._unposted[0]

    def _hasten_the_watch(self):
        """Its usual pause is skipped, but not the pause after a failure."""
        resting = update(EventSource).filter_by(name="watch", failures=0)
        with suppress(Unavailable), self._flow.world.db.write_unlocked() as tx:
            tx.execute(resting.where(EventSource.poll_at > tx.now).values(poll_at=tx.now))

    def _lose_the_answer(self, server):
        if hit := self.loses_an_answer:
            self.loses_an_answer = None
            hit()
            server.transport.abort()
