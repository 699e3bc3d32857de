"""One mail over SMTP, always under TLS."""

import secrets
import smtplib
import ssl
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from email.header import Header
from email.mime.text import MIMEText
from email.utils import formatdate

from hq_core.base.errors import Refused, Unavailable
from hq_core.base.limits import MAIL_SERVER_SECONDS
from hq_core.base.mail_addresses import mail_addresses, sender_header
from hq_core.base.plain_text import one_line
from hq_core.records.actions.outlets import MailOutlet
from hq_core.records.actions.ready_made import MAILER

# The server answered each of these with a refusal, so it took no mail.
TURNED_DOWN = (smtplib.SMTPSenderRefused, smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError)


def send_mail(
    outlet: MailOutlet, password: str, values: Mapping[str, str], begin: Callable[[], None]
) -> str:
    (sender,), recipients = mail_addresses(outlet.sender), mail_addresses(values["to"])
    message = _message(outlet, values)
    with closing(_logged_in(outlet, password)) as server:
        begin()
        try:
            refused = server.sendmail(sender, recipients, message)
        except TURNED_DOWN as failure:
            raise Refused(f"{outlet.server} turned it down ({_cause(failure)}).") from None
        except OSError as failure:
            raise Unavailable(f"{outlet.server} did not answer ({_cause(failure)})") from None
        with suppress(OSError):
            server.quit()
    reached = ", ".join(each for each in recipients if each not in refused)
    return f"{reached}; ✗ {_refusals(refused)}" if refused else reached


def try_login(outlet: MailOutlet, password: str) -> None:
    _logged_in(outlet, password).close()


def _domain(outlet: MailOutlet) -> str:
    return mail_addresses(outlet.sender)[0].rpartition("@")[2]


def _message(outlet: MailOutlet, values: Mapping[str, str]) -> bytes:
    """`EmailMessage` would decode a subject that looks encoded, and a line break in it too."""
    text, subject = values["text"] + "\n", values["subject"]
    is_plain = text.isascii() and max(map(len, text.splitlines())) < 998
    message = MIMEText(text, "plain", "us-ascii" if is_plain else "utf-8")
    charset = "us-ascii" if subject.isascii() and "=?" not in subject else "utf-8"
    message["Subject"] = Header(subject, charset, header_name="Subject").encode()
    message["From"], message["To"] = sender_header(outlet.sender), values["to"]
    message["Date"], message["X-Mailer"] = formatdate(usegmt=True), MAILER
    # Some clients name only the mail that they answer, so its id also names the thread.
    thread = values.get("thread") or secrets.token_hex(12)
    message["Message-ID"] = f"<hq.{thread}.{secrets.token_hex(8)}@{_domain(outlet)}>"
    for header, name in (("In-Reply-To", "in_reply_to"), ("References", "references")):
        if name in values:
            message[header] = "\n ".join(values[name].split())
    return message.as_bytes(policy=message.policy.clone(linesep="\r\n", max_line_length=0))


def _logged_in(outlet: MailOutlet, password: str) -> smtplib.SMTP:
    place, tls = outlet.server, ssl.create_default_context()
    server, domain = None, _domain(outlet)
    try:
        if place.starts_plain:
            server = smtplib.SMTP(place.host, place.port, domain, MAIL_SERVER_SECONDS)
            server.starttls(context=tls)
        else:
            server = smtplib.SMTP_SSL(
                place.host, place.port, domain, timeout=MAIL_SERVER_SECONDS, context=tls
            )
        server.login(outlet.user, password)
    except (OSError, UnicodeError) as failure:
        if server:
            server.close()
        if isinstance(failure, UnicodeError):
            raise Refused(f"The login and {outlet.secret} must be in ASCII: change them.") from None
        if isinstance(failure, smtplib.SMTPAuthenticationError):
            raise Refused(
                f"{place} refused the login of {outlet.user} ({_cause(failure)}): "
                f"set {outlet.secret} again. Many providers want an app password."
            ) from None
        raise Refused(f"HQ has no secure connection to {place} ({_cause(failure)}).") from None
    return server


def _cause(failure: OSError) -> str:
    if isinstance(failure, smtplib.SMTPRecipientsRefused):
        return _refusals(failure.recipients)
    if isinstance(failure, smtplib.SMTPResponseException):
        return _reply(failure.smtp_code, failure.smtp_error)
    return one_line(str(failure)) or type(failure).__name__


def _refusals(refused: Mapping[str, tuple[int, bytes]]) -> str:
    return "; ".join(f"{address}: {_reply(*reply)}" for address, reply in refused.items())


def _reply(code: int, said: bytes | str) -> str:
    return one_line(f"{code} {said.decode(errors='replace') if isinstance(said, bytes) else said}")
