"""Runs a ready-made action, and says what came of it."""

from collections.abc import Callable
from functools import partial
from urllib.parse import parse_qsl, urlsplit

from hq_core.base.errors import Refused, Superseded, Unavailable
from hq_core.base.storage.database import Tx
from hq_core.base.storage.named_secrets import require_secret, setting_of
from hq_core.model.delivery import Operation, Stage, Surface
from hq_core.records.actions.definition import Definition
from hq_core.records.actions.outlets import ChannelOutlet, HookOutlet, MailOutlet, https_address
from hq_core.records.actions.ready_made import hosting_named
from hq_core.rules.actions.request import Request
from hq_core.rules.actions.results import (
    record_interrupted,
    record_not_run,
    record_response,
    record_sent,
)
from workers.actions.secrets import SHORTEST_PIECE, known_secrets, own_credentials, redact
from workers.base.job_context import JobContext
from workers.forges.connect import forge_of
from workers.outlets.comment import post_comment
from workers.outlets.http import call_hook, post_to_channel
from workers.outlets.mail import send_mail

Result = Callable[[Tx, Operation], None]


class Sending:
    def __init__(self, context: JobContext, definition: Definition, request: Request) -> None:
        self._context, self._definition, self._values = context, definition, request.arguments
        settings = context.settings
        self._hidden = [*known_secrets(settings).values(), *own_credentials(settings)]

    def run(self, begin: Callable[[], None]) -> Result:
        """`begin` marks the point of no return, or raises."""
        try:
            return self._send(begin)
        except Superseded:
            raise
        except Refused as refusal:
            return partial(record_not_run, reason=self._blanked(str(refusal)))
        except Unavailable as failure:
            return partial(_record_silence, reason=self._blanked(str(failure)))

    def _send(self, begin: Callable[[], None]) -> Result:
        outlet, settings = self._definition.outlet, self._context.settings
        assert outlet
        if isinstance(outlet, HookOutlet):
            return self._call(outlet, begin)
        if isinstance(outlet, MailOutlet):
            where = send_mail(outlet, self._secret(outlet.secret), self._values, begin)
        elif isinstance(outlet, ChannelOutlet):
            token = self._secret(outlet.secret) or settings.telegram_token.get_secret_value()
            if not token:
                raise Refused("This worker has no bot's token: give it HQ_TELEGRAM_TOKEN.")
            text = self._values["text"]
            where = post_to_channel(settings.telegram_api, token, outlet.chat, text, begin)
        else:
            with self._context.db.read() as tx:
                hosting = hosting_named(tx, outlet.surface)
                surface = tx.get_one(Surface, hosting.surface_id)
            with forge_of(settings, surface, hosting) as forge:
                where = post_comment(forge, self._values, begin)
        return partial(record_sent, where=self._blanked(where))

    def _call(self, outlet: HookOutlet, begin: Callable[[], None]) -> Result:
        address = outlet.address
        if outlet.is_hidden:
            url = urlsplit(address := https_address(self._secret(outlet.address)))
            # An answer may quote only the part of the address that is the key.
            pieces = [*url.path.split("/"), *(value for _, value in parse_qsl(url.query))]
            self._hidden += [piece for piece in pieces if len(piece) >= SHORTEST_PIECE]
        token, seconds = self._secret(outlet.secret), self._definition.seconds
        status, answer = call_hook(address, token, self._values, seconds, begin)
        return partial(record_response, status=status, output=self._blanked(answer))

    def _secret(self, name: str) -> str:
        return name and require_secret(self._context.settings, setting_of(name))

    def _blanked(self, text: str) -> str:
        return redact(text.encode(errors="replace"), self._hidden).decode(errors="replace")


def _record_silence(tx: Tx, operation: Operation, reason: str) -> None:
    record = record_interrupted if operation.stage is Stage.ACTING else record_not_run
    record(tx, operation, reason)
