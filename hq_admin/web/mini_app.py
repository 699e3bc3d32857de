"""Signing in from Telegram, which is the only way in through HQ_PUBLIC_URL."""

import hashlib

from flask import Blueprint, Response, current_app, render_template, request
from itsdangerous import BadData, URLSafeSerializer

from hq_admin.web.frame import reading
from hq_admin.web.guard import plain
from hq_admin.web.telegram_signature import signed_user
from hq_core.base.limits import MINI_APP_HOURS
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.records.chat.owner import paired_owner
from hq_core.records.tasks.records import TASK_NAME

COOKIE = "__Host-hq"
SESSION_SECONDS = MINI_APP_HOURS * 3600
HOW_TO_SIGN_IN = "Open HQ from its button in your Telegram chat."

entrance = Blueprint("entrance", __name__, url_prefix="/telegram")


@entrance.get("")
def entry() -> str:
    """Telegram puts its signature after the address's `#`, where only a script can read it."""
    task = request.args.get("task", "")
    return render_template(
        "telegram.html", to=f"/tasks/{task}" if TASK_NAME.fullmatch(task) else "/"
    )


@entrance.get("/sign-in.js")
def script() -> Response:
    return current_app.send_static_file("sign-in.js")


@entrance.post("")
def sign_in() -> Response:
    with reading() as tx:
        owner, now = _owner(tx), tx.now
    token = _settings().telegram_token.get_secret_value()
    if owner is None or signed_user(request.form.get("init_data", ""), token, now) != owner:
        return plain(HOW_TO_SIGN_IN, 403)
    response = Response(status=204)
    # Telegram's web client shows the app in a frame, and only such a cookie is sent from there.
    response.set_cookie(
        COOKIE,
        _signer().dumps([owner, now.timestamp() + SESSION_SECONDS]),
        max_age=SESSION_SECONDS,
        secure=True,
        httponly=True,
        samesite="None",
        partitioned=True,
    )
    return response


def admit() -> Response | None:
    """For a request that came to the public address. The password does not count there."""
    if request.blueprint == entrance.name or _is_signed_in():
        return None
    return plain(HOW_TO_SIGN_IN, 401)


def _is_signed_in() -> bool:
    try:
        user, until = _signer().loads(request.cookies.get(COOKIE, ""))
    except BadData:
        return False
    with reading() as tx:
        return bool(user == _owner(tx) and tx.now.timestamp() < until)


def _owner(tx: Tx) -> int | None:
    return _settings().owner_id or paired_owner(tx)


def _signer() -> URLSafeSerializer:
    """A new bot token or a new password signs every phone out."""
    key = f"{_settings().telegram_token.get_secret_value()}\n{current_app.config['PASSWORD']}"
    return URLSafeSerializer(key, salt=COOKIE, signer_kwargs={"digest_method": hashlib.sha256})


def _settings() -> Settings:
    settings: Settings = current_app.config["SETTINGS"]
    return settings
