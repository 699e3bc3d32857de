"""Dovecot and aiosmtpd on loopback, with a certificate from an authority made for the test."""

import base64
import itertools
import os
import shutil
import socket
import ssl
import subprocess
import tempfile
from contextlib import contextmanager
from email import message_from_bytes, policy
from pathlib import Path

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from imapclient import IMAPClient

from tests.host.processes import free_port, until
from workers.base.programs import program

PASSWORD = "dummy mail password 52"
DOVECOT = """\
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
default_internal_user = nobody
default_internal_group = nogroup
default_login_user = nobody
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
auth_failure_delay = 0
mail_fsync = never
mail_location = maildir:~/mail
passdb {{
  driver = static
  args = password={{PLAIN.B64}}{password}
}}
userdb {{
  driver = static
  args = uid=nobody gid=nogroup home={folder}/%n
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {plain}
  }}
  inet_listener imaps {{
    port = {tls}
  }}
}}
"""


class Authority:
    def __init__(self, folder):
        made, self.file = trustme.CA(), folder / "authority.pem"
        made.cert_pem.write_to_path(self.file)
        self.certificate = made.issue_cert("127.0.0.1")

    def server_context(self):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self.certificate.configure_cert(context)
        return context


class Dovecot:
    def __init__(self, authority):
        # The paths of its sockets must be short.
        self.folder = Path(tempfile.mkdtemp(prefix="dovecot-", dir="/tmp"))
        self.plain, self.tls, self._users = free_port(), free_port(), itertools.count()
        authority.certificate.private_key_and_cert_chain_pem.write_to_path(
            self.folder / "server.pem"
        )
        password = base64.b64encode(PASSWORD.encode()).decode()
        config = self.folder / "dovecot.conf"
        config.write_text(DOVECOT.format(password=password, **vars(self)))
        nobody = ("--unshare-user", "--uid", "65534", "--gid", "65534", "--dev-bind", "/", "/")
        command = [program("sandbox", "bwrap"), *nobody, "--unshare-pid", "--die-with-parent"]
        binary = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
        self._process = subprocess.Popen([*command, binary, "-F", "-c", config], env={})
        until(self._answers, 60)

    def close(self):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def account(self):
        return Account(self, f"help{next(self._users)}@shop.example")

    def _answers(self):
        assert self._process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.plain)) == 0


class Account:
    """What the owner's own mail program does."""

    def __init__(self, dovecot, user):
        self._dovecot, self.user = dovecot, user
        self.server, self.starttls = (
            f"imaps://127.0.0.1:{dovecot.tls}",
            f"127.0.0.1:{dovecot.plain}",
        )

    @contextmanager
    def client(self):
        with IMAPClient("127.0.0.1", self._dovecot.plain, ssl=False) as client:
            client.login(self.user, PASSWORD)
            yield client

    def deliver(self, *mails, folder="INBOX"):
        with self.client() as client:
            if not client.folder_exists(folder):
                client.create_folder(folder)
            for mail in mails:
                client.append(folder, mail)

    def flags(self):
        with self.client() as client:
            client.select_folder("INBOX", readonly=True)
            return list(client.get_flags(client.search()).values())

    def renumber(self, folder):
        """Makes the folder anew with the same mail in another order, as a move of servers does."""
        with self.client() as client:
            before = client.select_folder(folder)[b"UIDVALIDITY"]
            mails = [each[b"BODY[]"] for each in client.fetch(client.search(), ["BODY[]"]).values()]
            client.close_folder()
            client.delete_folder(folder)
        self.deliver(*reversed(mails), folder=folder)
        with self.client() as client:
            assert client.select_folder(folder)[b"UIDVALIDITY"] != before


class Smtp:
    """`on_data` may give the server's answer to a mail that it has received whole."""

    def __init__(self, authority, tls="starttls"):
        self.envelopes, self.logins, self.on_data, port = [], [], lambda server: None, free_port()
        context = authority.server_context()
        options = {
            "starttls": {"tls_context": context, "require_starttls": True},
            "first": {"ssl_context": context, "auth_require_tls": False},
            "none": {"auth_require_tls": False},
        }[tls]
        self.server = f"{'smtps://' if tls == 'first' else ''}127.0.0.1:{port}"
        self._controller = Controller(
            self, "127.0.0.1", port, authenticator=self._log_in, ready_timeout=60,
            server_hostname="mx.shop.example", **options,
        )  # fmt: skip
        self._controller.start()

    def close(self):
        self._controller.stop()

    def mails(self):
        return [message_from_bytes(each.content, policy=policy.default) for each in self.envelopes]

    def _log_in(self, server, session, envelope, mechanism, login):
        self.logins.append(login.login.decode())
        return AuthResult(success=login.password == PASSWORD.encode(), handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.envelopes.append(envelope)
        return self.on_data(server) or "250 OK"
