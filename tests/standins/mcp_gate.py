"""A stand-in for a hosted server: it wants a key or OAuth, and passes on to a real server."""

import base64
import hashlib
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from secrets import token_hex
from urllib.parse import parse_qsl, urlencode

import httpx

PASSED = ("accept", "content-type", "mcp-session-id", "mcp-protocol-version")


class Gate(ThreadingHTTPServer):
    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream, self.origin = upstream, f"http://127.0.0.1:{self.server_port}"
        self.url, self.floods = f"{self.origin}/mcp", False
        self.access, self.refresh, self.challenges, self.grants = set(), set(), {}, []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in ({"content-type": "application/json"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def do_GET(self):
        gate, (path, _, query) = self.server, self.path.partition("?")
        if path.startswith("/.well-known/oauth-protected-resource"):
            self.reply(200, {"resource": gate.url, "authorization_servers": [gate.origin]})
        elif path == "/.well-known/oauth-authorization-server":
            ends = ("authorization", "token", "registration")
            metadata = {f"{end}_endpoint": f"{gate.origin}/{end}" for end in ends}
            metadata |= {"issuer": gate.origin, "response_types_supported": ["code"]}
            self.reply(200, metadata | {"code_challenge_methods_supported": ["S256"]})
        elif path == "/authorization":
            asked, code = dict(parse_qsl(query)), token_hex(8)
            gate.challenges[code] = asked["code_challenge"]
            answer = urlencode({"code": code, "state": asked["state"]})
            self.reply(302, location=f"{asked['redirect_uri']}?{answer}")
        else:
            self.reply(405)

    def do_DELETE(self):
        self.reply(405)

    def do_POST(self):
        gate, body = self.server, self.rfile.read(int(self.headers["content-length"]))
        if self.path == "/registration":
            self.reply(201, json.loads(body) | {"client_id": "hq"})
        elif self.path == "/token":
            self.grant(dict(parse_qsl(body.decode())))
        elif self.headers.get("authorization", "").removeprefix("Bearer ") not in gate.access:
            where = f"{gate.origin}/.well-known/oauth-protected-resource"
            self.reply(401, **{"www-authenticate": f'Bearer resource_metadata="{where}"'})
        elif gate.floods:
            with suppress(OSError):
                self.reply(200, b'{"result": "')
                while True:
                    self.wfile.write(b"x" * 65536)
        else:
            headers = {name: self.headers[name] for name in PASSED if name in self.headers}
            got = httpx.post(gate.upstream, content=body, headers=headers, trust_env=False)
            back = {name: got.headers[name] for name in PASSED if name in got.headers}
            self.reply(got.status_code, got.content, **back)

    def grant(self, form):
        gate = self.server
        proof = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
        proof = base64.urlsafe_b64encode(proof).decode().rstrip("=")
        if form.get("refresh_token") in gate.refresh:
            gate.refresh.remove(form["refresh_token"])
        elif gate.challenges.pop(form.get("code"), None) != proof:
            return self.reply(400, {"error": "invalid_grant"})
        gate.grants.append(form["grant_type"])
        gate.access.add(access := token_hex(16))
        gate.refresh.add(refresh := token_hex(16))
        tokens = {"access_token": access, "refresh_token": refresh, "expires_in": 3600}
        return self.reply(200, tokens | {"token_type": "Bearer"})
