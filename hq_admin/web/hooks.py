"""Webhooks. They are an app of their own, so they share no route or password with the pages."""

import hmac
import json
from collections.abc import Callable

from flask import Flask, Response, request

from hq_admin.web.guard import plain
from hq_admin.web.hook_events import from_forge, from_plain, from_sentry
from hq_core.base.errors import HQError, Refused
from hq_core.base.limits import WEBHOOK_BYTES
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.base.storage.named_secrets import on_this_host, setting_of
from hq_core.base.storage.vault import open_vault
from hq_core.records.sources.kinds import NewEvent
from hq_core.records.sources.lookup import source_named
from hq_core.records.sources.webhook import Sender, Webhook, hook_path, hook_secret
from hq_core.rules.sources.filing import send_event

# Each holds the HMAC-SHA256 of the body, in hexadecimal.
SIGNATURES: dict[Sender, str] = {
    "plain": "X-HQ-Signature",
    "github": "X-Hub-Signature-256",
    "gitea": "X-Gitea-Signature",
    "sentry": "Sentry-Hook-Signature",
}
# One answer for all, so that a stranger learns nothing of which sources there are.
UNSIGNED = "No webhook of this name takes this signature: check the address and the secret."


def create_hooks(settings: Settings, db: Callable[[], Database]) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.register_error_handler(HQError, lambda _: plain("HQ cannot store it now: try later.", 503))

    @app.post(hook_path("<name>"))
    def receive(name: str) -> Response:
        # Nothing is written, and no lock is taken, until the signature has passed.
        with db().read() as tx:
            source = source_named(tx, name)
            if source is None or source.kind != Webhook.called:
                return plain(UNSIGNED, 401)
            sender, setting = Webhook.of(source).sender, setting_of(hook_secret(source.name))
            secret = on_this_host(settings).get(setting)
            secret = secret or open_vault(tx, settings, setting).get(setting)
        if not (secret and _is_signed(sender, secret.encode())):
            return plain(UNSIGNED, 401)
        try:
            event = _event(sender)
        except (ValueError, RecursionError):
            return plain("The body is not JSON: send it as application/json.", 400)
        if event is None:
            return plain("This is no news, so nothing is filed.", 200)
        try:
            with db().write(wake=False) as tx:
                item = send_event(tx, name, event)
        except Refused as refusal:
            return plain(str(refusal), 503)
        return plain(f"Filed in {item.name}.", 202) if item else plain("Already filed.", 200)

    return app


def _is_signed(sender: Sender, secret: bytes) -> bool:
    """Many monitors cannot sign, so a plain sender may give the secret as a bearer token."""
    given = request.headers.get(SIGNATURES[sender], "").removeprefix("sha256=").lower()
    right = hmac.new(secret, request.get_data(), "sha256").hexdigest()
    token = request.authorization.token if request.authorization and sender == "plain" else None
    is_bearer = hmac.compare_digest((token or "").encode(), secret)
    return hmac.compare_digest(given.encode(), right.encode()) or is_bearer


def _event(sender: Sender) -> NewEvent | None:
    if sender == "plain":
        return from_plain(json.loads(request.get_data()))
    # GitHub's default is a form, with the JSON in one field.
    request.max_form_memory_size = WEBHOOK_BYTES
    payload = json.loads(request.form.get("payload") or request.get_data())
    if sender == "sentry":
        return from_sentry(request.headers.get("Sentry-Hook-Resource", ""), payload)
    return from_forge(request.headers.get(f"X-{sender}-Event", "event"), payload)
