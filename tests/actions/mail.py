"""Just enough of an SMTP server, on loopback, to take a letter after a login."""

import base64
import socketserver
import threading

PASSWORD = "dummy-mail-password-71"
SENDER = """
import os, smtplib, sys
port, subject, path = sys.argv[1:]
with smtplib.SMTP("127.0.0.1", int(port), local_hostname="shop") as server:
    server.set_debuglevel(1)
    server.login("shop", os.environ["MAIL_PASSWORD"])
    letter = f"Subject: {subject}\\n\\n{open(path).read()}"
    server.sendmail("shop@example.org", ["customers@example.org"], letter)
print("sent, using", os.environ["MAIL_PASSWORD"], file=sys.stderr)
"""


class Conversation(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 sink\r\n")
        for line in self.rfile:
            verb, reply = line[:4].upper(), b"250 ok"
            if verb == b"EHLO":
                reply = b"250-sink\r\n250 AUTH PLAIN"
            elif verb == b"AUTH":
                known = base64.b64decode(line.split()[2]).endswith(PASSWORD.encode())
                reply = b"235 ok" if known else b"535 no"
            elif verb == b"DATA":
                self.wfile.write(b"354 go on\r\n")
                self.server.letters.append(b"".join(iter(self.rfile.readline, b".\r\n")).decode())
            elif verb == b"QUIT":
                reply = b"221 bye"
            self.wfile.write(reply + b"\r\n")


class MailSink(socketserver.ThreadingTCPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Conversation)
        self.letters, self.port = [], self.server_address[1]
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()
