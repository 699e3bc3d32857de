"""Turns one raw mail into its headers, its text and its files."""

import base64
import re
from contextlib import suppress
from email import message_from_bytes
from email.message import Message
from email.policy import EmailPolicy
from typing import Any

from workers.mail.inside.content import Content, decoded, header
from workers.web.inside.main import serve

MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,250}>")
REFERENCES = 20
HEADER_CHARACTERS = 4000
# The charset of a mail's first text is near its start.
START_BYTES = 64 * 1024


def main() -> None:
    serve(lambda request: read(base64.b64decode(request["mail"]), bool(request["is_cut"])))


def read(raw: bytes, is_cut: bool) -> dict[str, Any]:
    charset = next(filter(None, message_from_bytes(raw[:START_BYTES]).get_charsets()), None)

    class Policy(EmailPolicy):
        def header_fetch_parse(self, name: str, value: str) -> Any:
            """Old mailers write headers unencoded, in the charset of the text."""
            if not hasattr(value, "name"):
                value = decoded(value.encode(errors="surrogateescape")[:HEADER_CHARACTERS], charset)
            return super().header_fetch_parse(name, value)

    mail = message_from_bytes(raw, policy=Policy())
    content = Content(mail, is_cut)
    references = _ids(mail, "references") or _ids(mail, "in-reply-to")
    is_bounce = _report_type(mail) == "delivery-status"
    return {
        "subject": header(mail, "subject"),
        "sender": next(iter(_addresses(mail, "from")), ""),
        "reply_to": [] if is_bounce else _addresses(mail, "reply-to") or _addresses(mail, "from"),
        "message_id": next(iter(_ids(mail, "message-id")), ""),
        "references": references[:1] + references[1:][-REFERENCES:],
        "mailer": header(mail, "x-mailer"),
        "is_auto_reply": not is_bounce and _is_auto_reply(mail),
        "text": content.text,
        "left_out": content.left_out,
        "files": [(name, base64.b64encode(data).decode()) for name, data in content.files],
    }


def _raw(mail: Message, name: str) -> str:
    """The library gives up on many an id that a real mailer writes."""
    return " ".join(value for key, value in mail.raw_items() if key.lower() == name).strip()


def _ids(mail: Message, name: str) -> list[str]:
    return MESSAGE_ID.findall(_raw(mail, name))


def _addresses(mail: Message, name: str) -> list[str]:
    with suppress(Exception):  # The header is missing, or the library cannot parse it.
        parsed: Any = mail[name]
        if found := [each.addr_spec for each in parsed.addresses if each.domain]:
            return found
    return re.findall(r"[\w.+-]+@[\w.-]+", _raw(mail, name)[:HEADER_CHARACTERS], re.ASCII)[-1:]


def _report_type(mail: Message) -> str:
    return str(mail.get_param("report-type", "")).lower()


def _is_auto_reply(mail: Message) -> bool:
    """Mail that is only generated, such as an alert or a contact form's, is no reply."""
    submitted, precedence = _raw(mail, "auto-submitted").lower(), _raw(mail, "precedence").lower()
    answers = "in-reply-to" in mail and not submitted.startswith("no")
    return (
        submitted.startswith("auto-replied")
        or precedence == "auto_reply"
        or _report_type(mail) == "disposition-notification"
        or any(name in mail for name in ("x-autoreply", "x-autorespond"))
        # Exchange marks an out-of-office reply only so.
        or (answers and bool(submitted) and "x-ms-exchange-inbox-rules-loop" in mail)
    )
