"""What every request must pass, whatever page it is for."""

from hmac import compare_digest

from flask import Flask, Response, request

LOCAL_NAMES = {"localhost", "127.0.0.1"}
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' data:; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def guard(app: Flask, password: str) -> None:
    @app.before_request
    def admit() -> Response | None:
        # A site that points its own name at 127.0.0.1 still sends that name.
        if request.host.partition(":")[0] not in LOCAL_NAMES:
            return plain("Open the dashboard as localhost or 127.0.0.1.", 400)
        # A browser adds the password to any site's request, so it proves nothing about intent.
        if request.method not in ("GET", "HEAD") and request.origin != request.host_url[:-1]:
            return plain("Only the dashboard's own pages may change anything.", 403)
        given = request.authorization.password if request.authorization else None
        if not compare_digest((given or "").encode(), password.encode()):
            refusal = plain("Give any user name, and the password that `hq up` points to.", 401)
            refusal.headers["WWW-Authenticate"] = 'Basic realm="HQ", charset="UTF-8"'
            return refusal
        return None

    @app.after_request
    def confine(response: Response) -> Response:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response


def plain(text: str, status: int) -> Response:
    return Response(text + "\n", status, mimetype="text/plain")
