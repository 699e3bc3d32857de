"""Each way out of HQ goes through the owner's proxy."""

import asyncio
import os
import socket
import subprocess
import sys
import threading
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock
from urllib.parse import urlsplit

import pytest

from bot.telegram.api import Api
from hq_admin.up import systemd
from hq_core.base.errors import Refused, Unavailable
from hq_core.base.proxy import proxy_for
from hq_core.base.settings import load_settings
from hq_core.records.actions.definition import Definition
from hq_core.records.jobs.hosts import register_host
from tests.git.shop import Shop
from tests.host.processes import until
from tests.standins.proxy import Proxy
from tests.standins.telegram import TOKEN, Telegram
from workers.actions.runner import Runner
from workers.forges import api as forges
from workers.git.mirror import Mirror
from workers.network.egress import Egress
from workers.network.reach import Reach
from workers.processes.monitor import Monitor
from workers.speech.transcribers import by_service

PUBLIC = "93.184.216.34"  # Only the stand-in is ever told this address.


@pytest.fixture
def proxy(tmp_path):
    """Named only in hq.env and in upper case, as `hq service install` leaves it."""
    clean = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    clean["HQ_HOME"] = str(tmp_path)
    with closing(Proxy()) as proxy, mock.patch.dict(os.environ, clean, clear=True):
        (tmp_path / "hq.env").write_text(f"HTTP_PROXY={proxy.url}\nHTTPS_PROXY={proxy.url}\n")
        load_settings()
        yield proxy


@pytest.fixture
def site(proxy, tmp_path):
    """The files in a folder, as site.test."""

    class Files(SimpleHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.do_GET()

    (folder := tmp_path / "site").mkdir()
    (folder / "page").write_text('{"text": "Hello"}')
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        proxy.behind["site.test"] = server.server_address
        yield folder
        server.shutdown()


def with_bot(address, use):
    async def run():
        os.environ.update(HQ_TELEGRAM_API=address, HQ_TELEGRAM_TOKEN=TOKEN)
        api = Api(load_settings())
        async with api.bot.session:
            return await use(api)

    return asyncio.run(run())


def test_the_bot_calls_and_downloads(proxy):
    async def download(api):
        await api.check_token()
        return (await api.bot.download_file(chat.upload(b"a photo")["file_id"])).read()

    with closing(Telegram()) as chat:
        proxy.behind["chat.test"] = ("127.0.0.1", urlsplit(chat.url).port)
        assert with_bot("http://chat.test", download) == b"a photo"
        assert proxy.asked == ["POST chat.test", "GET chat.test"]
        os.environ["no_proxy"] = "127.0.0.1"
        assert with_bot(chat.url, download) == b"a photo"
        assert len(proxy.asked) == 2


def test_a_proxy_that_refuses_the_bot_is_named_without_its_password(proxy):
    with pytest.raises(Unavailable, match=r"403.*check the proxy") as failure:
        with_bot("https://chat.test", Api.check_token)
    assert proxy.asked == ["CONNECT chat.test:443"]
    assert "canary" not in str(failure.value)


def test_a_forge_the_transcriber_and_the_monitor(proxy, site, db):
    with closing(forges.Api("http://site.test", "", ("limit", 50), None)) as forge:
        assert forge.get("page") == {"text": "Hello"}
    (site / "audio").mkdir()
    (site / "audio/transcriptions").write_text('{"text": "Heard"}')
    os.environ["HQ_TRANSCRIPTION_API"] = "http://site.test"
    assert by_service(load_settings(), site / "page") == "Heard"
    with db.write_unlocked() as tx:
        register_host(tx, "here", 1)
    with mock.patch("urllib.request._opener", None):  # It keeps the proxies of its first use.
        Monitor(db, "http://alive.test/ping").after_sweep()
        until(lambda: "GET alive.test" in proxy.asked)


def test_git(proxy, site):
    shop = Shop(site)
    shop.sh("git clone -q --bare . ../shop.git; git -C ../shop.git update-server-info")
    assert Mirror(site / "mirror", "http://site.test/shop.git", "main").fetch() == shop.head()


def test_the_download_of_programs(proxy, tmp_path):
    command = [sys.executable, "-m", "workers.base.download", "--cache", tmp_path, "socat"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as download:
        until(lambda: proxy.asked or download.poll() is not None)
        download.kill()
    assert proxy.asked[0].startswith("CONNECT conda.")


def test_an_owners_command_gets_the_proxy_and_cannot_show_its_password(proxy, site):
    fetch = "import os, urllib.request as r; print(r.urlopen('http://site.test/page').read())"
    words = (sys.executable, "-c", f"{fetch}; print(os.environ['https_proxy'])")
    said = Runner(load_settings(), Definition(words=words), site).look_up({}).text
    assert "Hello" in said and "canary" not in said


def test_the_service_keeps_the_proxy_outside_its_unit(proxy, tmp_path, monkeypatch):
    monkeypatch.setattr(systemd, "SYSTEM_UNITS", tmp_path)
    os.environ.update(XDG_CONFIG_HOME=str(tmp_path), HQ_HOME=str(tmp_path / "new"), no_proxy="lan")
    systemd.install_unit(load_settings())
    (unit,) = tmp_path.rglob("hq.service")
    assert "canary" not in unit.read_text()
    with mock.patch.dict(os.environ, {"HQ_HOME": str(tmp_path / "new")}, clear=True):
        load_settings()
        assert (os.environ["https_proxy"], os.environ["NO_PROXY"]) == (proxy.url, "lan")


@pytest.mark.parametrize(
    ("direct", "host", "is_direct"),
    [
        ("*", "a.test", True),
        ("b.test, .a.test", "git.a.test", True),
        ("a.test", "mega.test", False),
        ("a.test:443", "a.test", True),
        ("a.test:80", "a.test", False),
        ("::1", "::1", True),
    ],
)
def test_no_proxy_names_hosts_domains_and_ports(proxy, direct, host, is_direct):
    os.environ["NO_PROXY"] = direct
    assert (proxy_for("https", host, 443) is None) == is_direct


@pytest.mark.parametrize("address", ["socks5://me:canary@a:1", "http://me:canary@a:x", "http://"])
def test_an_address_that_is_no_http_proxy_is_refused_by_its_name(proxy, address):
    os.environ["https_proxy"] = address
    with pytest.raises(Refused, match="HTTPS_PROXY names no HTTP proxy") as failure:
        proxy_for("https", "a.test", 443)
    assert "canary" not in str(failure.value)


@pytest.fixture
def from_sandbox(proxy, site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    proxy.behind[PUBLIC] = proxy.behind["site.test"]

    def ask(reach, resolved, host="site.test"):
        def resolver(_):
            if not resolved:
                raise socket.gaierror("Name or service not known")
            return resolved

        with Egress(tmp_path / "s", reach, resolver), socket.socket(socket.AF_UNIX) as client:
            client.connect("s")
            client.sendall(f"GET http://{host}/page HTTP/1.1\r\n\r\n".encode())
            client.shutdown(socket.SHUT_WR)
            with client.makefile() as answer:
                return answer.read()

    return ask


NAMED = Reach(frozenset({"site.test"}))


@pytest.mark.parametrize(
    ("reach", "resolved", "told"),
    [
        (NAMED, [PUBLIC], "site.test"),
        (NAMED, [], "site.test"),
        (Reach(public=True), ["10.0.0.1", PUBLIC], PUBLIC),
        (Reach(anywhere=True), [PUBLIC], PUBLIC),
    ],
)
def test_the_proxy_is_told_a_named_host_or_else_a_checked_address(
    proxy, from_sandbox, reach, resolved, told
):
    assert from_sandbox(reach, resolved).endswith('"Hello"}')
    assert proxy.asked == [f"CONNECT {told}:80"]


@pytest.mark.parametrize(
    ("reach", "resolved", "said"),
    [
        (Reach(), [PUBLIC], "403 This sandbox may not"),
        (NAMED, ["127.0.0.2"], "403 This sandbox may not"),
        (Reach(public=True), ["10.0.0.1"], "403 This sandbox may not"),
        (Reach(anywhere=True), ["169.254.0.9"], "403 This sandbox may not"),
        (Reach(public=True), [], "only the hosts that the owner has named"),
    ],
)
def test_the_address_rules_hold_behind_the_proxy(proxy, from_sandbox, reach, resolved, said):
    assert said in from_sandbox(reach, resolved)
    assert proxy.asked == []


def test_this_machines_loopback_is_not_sought_at_the_proxy(proxy, from_sandbox):
    host = f"localhost:{proxy.behind['site.test'][1]}"
    assert from_sandbox(Reach(frozenset({host})), ["127.0.0.1"], host).endswith('"Hello"}')
    assert proxy.asked == []


def test_a_sandbox_is_told_of_the_proxys_refusal_but_not_its_password(from_sandbox):
    answer = from_sandbox(Reach(frozenset({"a.test"})), [], "a.test")
    assert "502" in answer and "proxy answered HTTP 403 for a.test:80" in answer
    assert "canary" not in answer


def test_a_socks_proxy_for_other_programs_stops_no_client(proxy, site):
    os.environ["ALL_PROXY"] = "socks5://unused.test:1080"
    with closing(forges.Api("http://site.test", "", ("limit", 50), None)) as forge:
        assert forge.get("page") == {"text": "Hello"}
