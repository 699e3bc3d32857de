"""The dashboard at its public address, signed in by Telegram's signature."""

import hashlib
import hmac
import json
import threading
from contextlib import closing
from datetime import timedelta
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from pydantic import ValidationError
from werkzeug.serving import make_server

from hq_admin.web.app import create_app
from hq_core.base.settings import Settings
from hq_core.base.storage import preferences
from tests.board.browser import PHONE
from tests.board.conftest import ADMIN
from tests.standins.telegram import OWNER, TOKEN

PUBLIC = "https://hq.example.org"
OWN_PAGE = {"Origin": PUBLIC}
PAGES = ("/", "/tasks/T1", "/tasks/T1/diff", "/secrets", "/queues/", "/static/hq.css", "/nothing")


def init_data(scene, user=OWNER, token=TOKEN, minutes_ago=0):
    fields = {
        "user": json.dumps({"id": user, "first_name": "Я & co"}, ensure_ascii=False),
        "auth_date": int(scene.now.timestamp()) - 60 * minutes_ago,
        "signature": "Ed25519",
    }
    signed = "\n".join(f"{name}={fields[name]}" for name in sorted(fields))
    key = hmac.new(b"WebAppData", token.encode(), hashlib.sha256).digest()
    return urlencode(fields | {"hash": hmac.new(key, signed.encode(), hashlib.sha256).hexdigest()})


def app_at(scene, password=ADMIN[1], **changes):
    given = {"public_url": PUBLIC, "telegram_token": TOKEN, "owner_id": OWNER} | changes
    settings = Settings(home=scene.settings.home, redis_url="unix:///nowhere", **given)
    return create_app(settings, lambda: scene.db, password)


def sign_in(client, data):
    return client.post("/telegram", base_url=PUBLIC, headers=OWN_PAGE, data={"init_data": data})


def statuses(client, **options):
    return {client.get(path, base_url=PUBLIC, **options).status_code for path in PAGES}


def test_a_forged_old_or_strangers_signature_gets_nothing(scene):
    from aiogram.utils.web_app import check_webapp_signature

    scene.accepted()
    client, genuine = app_at(scene).test_client(), init_data(scene)
    assert check_webapp_signature(TOKEN, genuine)
    for data in (
        "",
        "hash=я&user=%ff",
        genuine.rpartition("&hash")[0],
        init_data(scene, token="7000:another-token"),
        init_data(scene, user=999).replace("999", str(OWNER), 1),
        init_data(scene, user=999),
        init_data(scene, user=999) + "&" + genuine.partition("&")[0],
        init_data(scene, minutes_ago=16),
        init_data(scene, minutes_ago=-5),
    ):
        answer = sign_in(client, data)
        assert answer.status_code == 403 and "Set-Cookie" not in answer.headers, data
    assert statuses(client) == statuses(client, auth=ADMIN) == {401}
    merge = {"button": scene.buttons()["Merge"]}
    assert client.post("/tap", base_url=PUBLIC, headers=OWN_PAGE, data=merge).status_code == 401
    assert sign_in(client, genuine).status_code == 204
    assert client.get("/tasks/T1", base_url=PUBLIC).status_code == 200


def test_nobody_signs_in_without_a_token_or_before_pairing(scene):
    tokenless = app_at(scene, telegram_token="").test_client()
    assert sign_in(tokenless, init_data(scene, token="")).status_code == 403
    client = app_at(scene, owner_id=None).test_client()
    assert sign_in(client, "").status_code == sign_in(client, init_data(scene)).status_code == 403
    with scene.db.write() as tx:
        preferences.OWNER.set(tx, OWNER)
    assert sign_in(client, init_data(scene)).status_code == 204


def test_a_session_ends_with_its_time_the_password_or_the_owner(scene):
    cookie = sign_in(app_at(scene).test_client(), init_data(scene)).headers["Set-Cookie"]

    def status(session=cookie, **changes):
        client = app_at(scene, **changes).test_client(use_cookies=False)
        return client.get("/", base_url=PUBLIC, headers={"Cookie": session}).status_code

    assert status() == 200
    assert status(password="new") == status(owner_id=2) == 401
    assert status(cookie.replace("=", "=A", 1)) == 401
    scene.now += timedelta(hours=12)
    assert status() == 401


def test_the_checks_on_origin_and_host_stay(scene):
    scene.specify()
    sign_in(client := app_at(scene).test_client(), init_data(scene))
    for origin in ("https://example.org", "http://hq.example.org", "https://web.telegram.org", ""):
        stop = client.post("/tasks/T1/stop", base_url=PUBLIC, headers={"Origin": origin})
        assert stop.status_code == 403
    assert client.get("/tasks/T1/stop", base_url=PUBLIC).status_code == 405
    assert not scene.task("T1").stopped
    assert client.get("/", base_url=f"{PUBLIC}.example.net").status_code == 400
    policies = [
        client.get("/", base_url=url, auth=ADMIN).headers["Content-Security-Policy"]
        for url in (PUBLIC, "http://localhost")
    ]
    assert [each.partition("frame-ancestors ")[2] for each in policies] == [
        "https://web.telegram.org",
        "'none'",
    ]
    assert 'data-to="/"' in client.get("/telegram?task=//example.org", base_url=PUBLIC).text


def test_the_address_is_kept_as_an_origin(tmp_path):
    assert Settings(home=tmp_path, public_url="https://HQ.example.org:443/").public_url == PUBLIC
    for wrong in ("http://hq.example.org", "hq.example.org", f"{PUBLIC}/hq"):
        with pytest.raises(ValidationError, match="no path"):
            Settings(home=tmp_path, public_url=wrong)


def test_the_app_opens_on_a_task_and_merges_it(browser, scene):
    scene.accepted()
    server = make_server("127.0.0.1", 0, lambda *call: app(*call), True, ssl_context="adhoc")
    app = app_at(scene, public_url=(public := f"https://127.0.0.1:{server.port}"))
    threading.Thread(target=server.serve_forever, args=(0.05,)).start()

    def link(**changes):
        launch = urlencode({"tgWebAppData": init_data(scene, **changes)})
        return f"{public}/telegram?task=T1#{launch}"

    try:
        with closing(browser.new_page(viewport=PHONE, ignore_https_errors=True)) as page:
            page.goto(link(user=999))
            expect(page.locator("#refused")).to_be_visible()
            page.goto("about:blank")
            page.goto(link())
            expect(page).to_have_url(f"{public}/tasks/T1")
            page.get_by_role("button", name="Merge").first.click()
            expect(page.locator("#said")).to_have_text("Merging…")
    finally:
        server.shutdown()
