"""A web site on loopback."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Site(ThreadingHTTPServer):
    """`seen` lists the paths that were asked for. With `tls`, an SSL context, it speaks HTTPS."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.pages, self.seen, self.headers = {}, [], {}
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def serve(self, path, body="", kind="text/html", status=200, **headers):
        """Returns the address. `body` is text, bytes, their iterator, or a function of the path."""
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        self.pages[path] = status, {"Content-Type": kind, **named}, body
        return self.url + path

    def redirect(self, path, target):
        return self.serve(path, status=302, Location=target)

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append(self.path)
        self.server.headers = dict(self.headers)
        status, headers, body = self.server.pages.get(urlsplit(self.path).path, (404, {}, ""))
        body = body(self.path) if callable(body) else body
        body = body.encode() if isinstance(body, str) else body
        if isinstance(body, bytes):
            headers = {"Content-Length": str(len(body))} | headers
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            for piece in [body] if isinstance(body, bytes) else body:
                self.wfile.write(piece)

    def log_message(self, *_):
        pass
