"""A ChatGPT plan: OpenAI's sign-in, and the narrower Responses API that it opens."""

import base64
import hashlib
import json
import secrets
import threading
import time
from datetime import timedelta
from urllib.parse import parse_qsl, urlencode, urlsplit

from flask import Flask, request
from werkzeug.serving import make_server

from hq_core.records.budgets.plan import SignIn, store_sign_in
from tests.standins.provider import Provider
from tests.standins.vendors.common import Failure

CLIENT = "oaiapp_test"
RESOURCE = "https://api.openai.com/v1"
REFUSED_FIELDS = {
    "background", "conversation", "max_output_tokens", "max_tool_calls", "metadata", "prompt",
    "previous_response_id", "prompt_cache_retention", "safety_identifier", "temperature",
    "top_logprobs", "top_p", "truncation", "user",
}  # fmt: skip
SPENT = Failure(
    429,
    "You have reached your usage limit.",
    {"type": "rate_limit_error", "code": "subscription_sharing_usage_limit_exceeded"},
)


def _encoded(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


class SignInServer:
    """It checks PKCE, and takes each refresh token once."""

    def __init__(self):
        self.issued, self.revoked, self.authorized = [], [], []
        self.access_token = self.refresh_token = None
        self.withholds_plan, self.outage = False, False
        self.before_renewal = lambda: None
        self.models = ["gpt-6.1-sol", "gpt-6.2-sol"]
        self._codes = {}
        app = Flask(__name__)
        app.post("/token")(self._token)
        app.post("/revoke")(self._revoke)
        app.get("/v1/models")(self._models)
        self._server = make_server("127.0.0.1", 0, app, threaded=True)
        self.url = f"http://127.0.0.1:{self._server.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()

    def approve(self, address):
        """Where the browser goes once the owner has agreed."""
        asked = dict(parse_qsl(urlsplit(address).query))
        assert asked["ext_agent_host_id"] and asked["resource"] == RESOURCE
        self.authorized.append(asked)
        self._codes[code := secrets.token_hex()] = asked
        answer = {"code": code, "state": asked["state"], "client_id": CLIENT}
        return f"{asked['redirect_uri']}?{urlencode(answer)}"

    def sign_in(self, db, settings, lasting=timedelta(hours=1)):
        """As if `hq login chatgpt` had been run."""
        with db.write() as tx:
            end = tx.now + lasting
            kept = SignIn(oauth_api=self.url, client_id=CLIENT, expires_at=end, **self._tokens())
            store_sign_in(tx, settings, kept)

    def _tokens(self):
        self.access_token, self.refresh_token = (f"{k}-{secrets.token_hex()}" for k in "ar")
        self.issued += [self.access_token, self.refresh_token]
        return {"access_token": self.access_token, "refresh_token": self.refresh_token}

    def _token(self):
        form, refusal = request.form, ({"error": "invalid_grant"}, 400)
        if self.outage:
            return "Bad gateway", 502
        if (form["client_id"], form["resource"]) != (CLIENT, RESOURCE):
            return refusal
        if form["grant_type"] == "refresh_token":
            is_fresh, self.refresh_token = form["refresh_token"] == self.refresh_token, None
            self.before_renewal()
            return self._tokens() | {"expires_in": 3600} if is_fresh else refusal
        asked = self._codes.pop(form["code"], {})
        proof = _encoded(hashlib.sha256(form["code_verifier"].encode()).digest())
        if proof != asked.get("code_challenge") or form["redirect_uri"] != asked["redirect_uri"]:
            return refusal
        claims = {"iss": "https://auth.openai.com", "aud": CLIENT, "sub": "owner"}
        claims |= {"nonce": asked["nonce"], "exp": int(time.time()) + 3600}
        return self._tokens() | {
            "id_token": f"e30.{_encoded(json.dumps(claims).encode())}.e30",
            "scope": "openid" if self.withholds_plan else asked["scope"],
        }

    def _revoke(self):
        self.revoked.append(request.form["token"])
        return ""

    def _models(self):
        if request.headers.get("authorization") != f"Bearer {self.access_token}":
            return {"detail": "Unauthorized"}, 401
        return {"models": [{"slug": name, "visibility": "list"} for name in self.models]}


class Plan(Provider):
    """Takes only the latest access token, and notes what the plan's route would refuse."""

    def __init__(self):
        self.openai = SignInServer()
        super().__init__("responses", name="chatgpt")

    def close(self):
        self.openai.close()
        super().close()

    def settings_for(self, settings, db):
        settings = super().settings_for(settings, db)
        self.openai.sign_in(db, settings)
        return settings

    def refusal(self):
        self.key, body = self.openai.access_token, request.get_json()
        self.violations += sorted(REFUSED_FIELDS & body.keys())
        self.violations += [tool for tool in body["tools"] if tool["type"] != "namespace"]
        self.violations += [item for item in body["input"] if item.get("role") == "system"]
        if (body.get("store"), body.get("stream")) != (False, True):
            self.violations.append("It must stream, and store nothing.")
        body["tools"] = [tool for namespace in body["tools"] for tool in namespace["tools"]]
        return super().refusal()
