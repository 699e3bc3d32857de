import hmac
import http.client
import json
from contextlib import closing
from urllib.parse import urlencode

import pytest
from sqlalchemy import select

from hq_admin.web.hooks import SIGNATURES, create_hooks
from hq_core.base.limits import WEBHOOK_BYTES
from hq_core.model.sources import OutsideEvent
from tests.standins.model import hq

COMMENT = {
    "action": "created",
    "repository": {"full_name": "acme/shop"},
    "sender": {"login": "visitor"},
    "issue": {"number": 7, "title": "Cards fail", "html_url": "https://forge.test/7"},
    "comment": {"body": "На Safari тоже"},
}


class Hook:
    def __init__(self, scene, cli, sender):
        said = cli("source", "add", "in", "webhook", f"sender={sender}")
        self.scene, self.sender = scene, sender
        self.secret = said.partition("only now, is ")[2].split()[0]
        self.client = create_hooks(scene.settings, lambda: scene.db).test_client()

    def post(self, payload, headers=(), secret=None, path="/hooks/in"):
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        signature = hmac.new((secret or self.secret).encode(), body, "sha256").hexdigest()
        signed = {SIGNATURES[self.sender]: "sha256=" * (self.sender == "github") + signature}
        return self.client.post(path, data=body, headers=signed | dict(headers)).status_code

    def events(self):
        with self.scene.db.read() as tx:
            return tx.scalars(select(OutsideEvent).order_by(OutsideEvent.id)).all()


@pytest.mark.parametrize("sender", SIGNATURES)
def test_a_wrong_signature_or_body_stores_nothing(scene, cli, sender):
    hook = Hook(scene, cli, sender)
    assert hook.post(COMMENT, secret="another") == 401
    assert hook.post(COMMENT, {SIGNATURES[sender]: "é"}) == 401
    assert hook.post(COMMENT, path="/hooks/unknown") == hook.post({}, path="/hooks/%00") == 401
    assert hook.client.post("/hooks/in", json=COMMENT).status_code == 401
    assert hook.post(b"\xff not JSON") == hook.post(b"[" * 100_000) == 400
    assert hook.events() == []


def test_plain_json_of_any_shape_is_filed_once(scene, cli):
    hook = Hook(scene, cli, "plain")
    assert [hook.post({"key": 17, "text": "Disk\0 full", "host": "db"}) for _ in "ab"] == [202, 200]
    assert [hook.post([1, "\ud800"]) for _ in "ab"] == [202, 200]
    bearer = {"Authorization": f"Bearer {hook.secret}"}
    assert hook.client.post("/hooks/in", json={"title": "Down"}, headers=bearer).status_code == 202
    first, _, last = hook.events()
    assert (first.key, first.title, last.title) == ("17", "Disk\ufffd full", "Down")
    assert '"host": "db"' in first.text
    cli("source", "pause", "in")
    assert hook.post({"text": "later"}) == 503


@pytest.mark.parametrize("sender", ["github", "gitea"])
def test_a_forges_comments_follow_their_issue_and_green_ci_is_no_news(scene, cli, sender):
    hook, event = Hook(scene, cli, sender), f"X-{sender}-Event"
    assert hook.post({"zen": "Hello"}, {event: "ping"}) == 200
    assert hook.post({"workflow_run": {"conclusion": "success"}}, {event: "workflow_run"}) == 200
    assert hook.post(COMMENT | {"comment": None}, {event: "issues"}) == 202
    form = {event: "issue_comment", "Content-Type": "application/x-www-form-urlencoded"}
    assert hook.post(urlencode({"payload": json.dumps(COMMENT)}).encode(), form) == 202
    assert hook.post(COMMENT, {event: "issue_comment"}) == 200
    red = {"workflow_run": {"conclusion": "failure", "name": "Tests", "logs_url": "https://api"}}
    assert hook.post(red, {event: "workflow_run"}) == 202
    _, comment, failure = hook.events()
    assert comment.title == "acme/shop#7 Cards fail" and comment.text.endswith("На Safari тоже")
    assert scene.task("T2").about_id == 1 and "logs_url" not in failure.text


def test_a_sentry_issue_and_its_alerts_are_one_matter(scene, cli):
    hook, resource = Hook(scene, cli, "sentry"), "Sentry-Hook-Resource"
    data = {"issue": {"id": "117", "title": "KeyError"}}
    assert hook.post({"action": "created", "data": {}}, {resource: "installation"}) == 200
    assert hook.post({"action": "created", "data": data}, {resource: "issue"}) == 202
    assert hook.post({"action": "resolved", "data": data}, {resource: "issue"}) == 200
    alert = {"action": "triggered", "data": {"event": {"issue_id": "117"}}}
    assert hook.post(alert, {resource: "event_alert"}) == 200
    assert [(each.title, each.count) for each in hook.events()] == [("KeyError", 2)]


def test_a_webhook_reaches_the_owner_through_the_running_hq(world):
    def producer(talk):
        yield hq("answer", task="T1", text="The disk is full.")

    def post(path, body, length=None):
        headers = {"Host": "hq.example.test", "Authorization": f"Bearer {secret}"}
        with closing(http.client.HTTPConnection("127.0.0.1", world.port, timeout=60)) as link:
            link.request("POST", path, body, headers | {"Content-Length": length or len(body)})
            return link.getresponse().status

    world.model.producer = producer
    world.up()
    secret = world.hq("source", "add", "in", "webhook").partition("only now, is ")[2].split()[0]
    assert post("/hooks/in", b"", WEBHOOK_BYTES + 1) == 413  # before any of it is sent
    assert post("/hooks/../costs", b"{}") == 404
    assert post("/hooks/in", b'{"text": "disk"}'.ljust(WEBHOOK_BYTES)) == 202
    world.wait(lambda: any(sent.text == "Via in\n\nThe disk is full." for sent in world.chat.sent))
