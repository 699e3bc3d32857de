"""An HTTP proxy that connects to nothing but the loopback servers that it is given."""

import base64
import socket
import socketserver
import threading
from contextlib import suppress
from urllib.parse import urlsplit

LOGIN = "olga:proxy/canary"


class Proxy(socketserver.ThreadingTCPServer):
    """It wants a password. `behind` maps a host's name to the address that stands for it."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.behind, self.asked = {}, []
        self.url = f"http://{LOGIN.replace('/', '%2F')}@127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        first, *headers = iter(lambda: self.rfile.readline().rstrip(), b"")
        method, target, version = first.decode().split()
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        if not any(base64.b64encode(LOGIN.encode()) in header for header in headers):
            return self._refuse('407 Log in\r\nProxy-Authenticate: Basic realm="proxy"')
        self.server.asked.append(f"{method} {url.netloc}")
        if url.hostname not in self.server.behind:
            return self._refuse("403 Not listed")
        with socket.create_connection(self.server.behind[url.hostname]) as onward:
            if method == "CONNECT":
                self.wfile.write(b"HTTP/1.1 200 Connected\r\n\r\n")
            else:
                start = f"{method} {target.partition(url.netloc)[2]} {version}".encode()
                kept = [h for h in headers if not h.lower().startswith((b"proxy-", b"connection:"))]
                onward.sendall(b"\r\n".join([start, *kept, b"Connection: close", b"", b""]))
            threading.Thread(target=_relay, args=(self.request, onward), daemon=True).start()
            return _relay(onward, self.request)

    def _refuse(self, status):
        head = f"HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
        self.wfile.write(head.encode())


def _relay(source, sink):
    with suppress(OSError):
        while chunk := source.recv(65536):
            sink.sendall(chunk)
