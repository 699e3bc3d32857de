"""A hook and a channel."""

import threading
from contextlib import closing

import pytest
from pydantic import SecretStr
from werkzeug import Request, Response
from werkzeug.serving import make_server

from hq_admin.demo.scripted_model import QuietHandler
from hq_core.base.errors import Refused
from hq_core.records.actions.ready_made import channel_definition, hook_definition
from tests.mail.conftest import define, keep, offer
from tests.standins.telegram import TOKEN, Telegram

KEY = "dummy-hook-key-4417"


@pytest.fixture
def hook(trusted):
    @Request.application
    def answer(request):
        server.calls.append((request.full_path, request.headers.get("authorization"), request.data))
        said = f"queued for {request.args.get('key')}"
        return Response(said, int(request.path[1:]), {"location": "/200"})

    server = make_server(
        "127.0.0.1", 0, answer, request_handler=QuietHandler, ssl_context=trusted.server_context()
    )
    server.calls, server.url = [], f"https://127.0.0.1:{server.port}"
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def call(desk, **arguments):
    desk.offer("deploy", **arguments)
    desk.scene.tap("Run it")
    desk.work()


@pytest.mark.parametrize(("status", "stage"), [(201, "done"), (307, "failed"), (500, "failed")])
def test_a_hook_is_called_once_and_its_key_is_never_shown(scene, desk, hook, status, stage):
    keep(scene, "HOOK", f"{hook.url}/{status}?key={KEY}")
    define(scene, hook_definition("HOOK"), "deploy")
    call(desk)
    assert (hook.calls, desk.stages()) == ([(f"/{status}?key={KEY}", None, b"")], [stage])
    assert "queued for [secret]" in desk.chat() and KEY not in desk.chat()


def test_arguments_are_a_json_body_and_cannot_change_the_address(scene, desk, hook):
    keep(scene, "TOKEN", KEY)
    define(scene, hook_definition(f"{hook.url}/200", "TOKEN", ["ref"]), "deploy")
    call(desk, ref='../"x')
    assert hook.calls == [("/200?", f"Bearer {KEY}", b'{"ref":"../\\"x"}')]
    assert f"It calls {hook.url}/200" in desk.chat()


def test_a_hook_without_tls_is_not_called(scene, desk, hook):
    keep(scene, "HOOK", hook.url.replace("https", "http"))
    define(scene, hook_definition("HOOK"), "deploy")
    call(desk)
    assert "was not run" in desk.chat() and hook.calls == []
    for address in ("http://example.org", "https://", "https://me:key@example.org", "deploy"):
        with pytest.raises(Refused, match="address"):
            hook_definition(address)


@pytest.mark.parametrize(
    ("status", "stage", "told"),
    [
        (0, "done", "Sent: @tea_news"),
        (403, "failed", "must be an admin"),
        (502, "unknown", "unknown"),
    ],
)
def test_a_post_goes_to_the_channel_as_plain_text(scene, desk, tact, status, stage, told):
    with closing(Telegram()) as telegram:
        bot = {"telegram_api": telegram.url, "telegram_token": SecretStr(TOKEN)}
        scene.settings = scene.settings.model_copy(update=bot)
        if status:
            telegram.fail("sendMessage", status)
        define(scene, channel_definition("https://t.me/tea_news"), "post")
        scene.say("announce the sale")
        offer(tact, "post", text="*Sale* <b>today</b>")
        assert "post this to @tea_news?" in desk.chat()
        scene.tap("Send it")
        desk.work()
    assert telegram.calls == [
        ("sendMessage", {"chat_id": "@tea_news", "text": "*Sale* <b>today</b>"})
    ]
    assert desk.stages() == [stage] and told in desk.chat()
