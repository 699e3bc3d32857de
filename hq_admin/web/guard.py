"""What every request must pass, whatever page it is for."""

from collections.abc import Callable
from hmac import compare_digest

from flask import Flask, Response, request

from hq_admin.web.frame import REFRESH

NO_FRAME, TELEGRAMS_FRAME = "frame-ancestors 'none'", "frame-ancestors https://web.telegram.org"
LOCAL_NAMES = {"localhost", "127.0.0.1"}
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' data:; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def guard(
    app: Flask, password: str, public_url: str, admit_public: Callable[[], Response | None]
) -> None:
    def is_public() -> bool:
        return f"https://{request.host.lower().removesuffix(':443')}" == public_url

    @app.before_request
    def admit() -> Response | None:
        # A site that points its own name at 127.0.0.1 still sends that name.
        if not is_public() and request.host.partition(":")[0] not in LOCAL_NAMES:
            return plain("Open the dashboard as localhost or 127.0.0.1.", 400)
        # A browser adds the password or the cookie to any site's request, so neither proves intent.
        own_origin = public_url if is_public() else request.host_url[:-1]
        if request.method not in ("GET", "HEAD") and request.origin != own_origin:
            return plain("Only the dashboard's own pages may change anything.", 403)
        return admit_public() if is_public() else _admit_by_password(password)

    @app.after_request
    def confine(response: Response) -> Response:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        if is_public():
            policy = response.headers["Content-Security-Policy"]
            response.headers["Content-Security-Policy"] = policy.replace(NO_FRAME, TELEGRAMS_FRAME)
            # A tunnel's provider would otherwise keep styles and pictures for anyone who asks.
            response.cache_control.private = True
        return response


def _admit_by_password(password: str) -> Response | None:
    given = request.authorization.password if request.authorization else None
    if compare_digest((given or "").encode(), password.encode()):
        return None
    refusal = plain("Give any user name, and the password that `hq up` points to.", 401)
    # A page that updates itself must not make the browser ask for the password.
    if REFRESH not in request.headers:
        refusal.headers["WWW-Authenticate"] = 'Basic realm="HQ", charset="UTF-8"'
    return refusal


def plain(text: str, status: int) -> Response:
    return Response(text + "\n", status, mimetype="text/plain")
