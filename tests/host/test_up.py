import os
import pty
import signal
import socket
import termios

import httpx
import psutil
import pytest

from hq_admin.servers.postgres import Postgres
from hq_admin.servers.valkey import Valkey
from hq_admin.up.health import is_ready
from hq_core.base.settings import Settings, read_settings_file
from tests.host.processes import alive, free_port, those, until


def test_it_outlasts_the_death_of_any_part_and_of_itself(admin):
    admin.up()
    assert "already running" in admin.refusal("up")
    password = (admin.home / "dashboard-password").read_text().strip()
    page = f"http://127.0.0.1:{admin.port}/queues/0/data/workers.json"

    def workers():
        listed = httpx.get(page, auth=("", password)).json()["workers"]
        return {each["queues"][0]: each["pid"] for each in listed}

    until(lambda: "tacts" in workers())
    os.kill(dead := workers()["tacts"], signal.SIGKILL)
    until(lambda: workers().get("tacts") not in (None, dead))

    secrets = [password, admin.env["HQ_TELEGRAM_TOKEN"], admin.env["HQ_MODEL_KEY"]]
    assert not [secret for secret in secrets if secret in admin.log.read_text()]
    assert not those(admin.processes(), lambda p: any(s in str(p.cmdline()) for s in secrets))

    for name in ("dashboard", "worker"):
        killed = admin.part(name)
        killed.kill()
        until(lambda: admin.part(name) not in (None, killed))  # noqa: B023
        until(lambda: is_ready(Settings(home=admin.home), name))  # noqa: B023

    for kind, name in ((Postgres, "postgres"), (Valkey, "valkey-server")):
        [server] = those(admin.processes(), lambda p: p.name() == name != p.parent().name())  # noqa: B023
        server.kill()
        until(lambda: not alive([server]) and kind.of(admin.home).serves())  # noqa: B023
    until(lambda: admin.run("health", "dispatcher").returncode == 0)
    until(lambda: httpx.get(page, auth=("", password)).is_success)
    until(lambda: "tacts" in workers() and all(map(psutil.pid_exists, workers().values())))

    admin.process.kill()
    admin.process.wait()
    until(lambda: not admin.processes())
    assert "No bot is serving" in admin.refusal("health", "bot")

    admin.up()
    admin.process.send_signal(signal.SIGINT)
    assert admin.process.wait(60) == 0
    until(lambda: not admin.processes())
    assert "Traceback" not in admin.log.read_text()


def test_a_stop_signal_during_the_start_leaves_nothing(admin):
    admin.start()
    until(lambda: admin.part("dashboard"))
    admin.stop()
    until(lambda: not admin.processes())


@pytest.fixture
def type_in(admin):
    """Starts `hq up` on a terminal, with no token, key or owner."""
    keyboard, terminal = pty.openpty()
    for name in ("HQ_TELEGRAM_TOKEN", "HQ_MODEL_KEY", "HQ_OWNER_ID"):
        del admin.env[name]
    admin.start(stdin=terminal)

    def answer(prompt, text):
        admin.await_output(prompt)
        until(lambda: not termios.tcgetattr(terminal)[3] & termios.ECHO)
        os.write(keyboard, f"{text}\n".encode())

    yield answer
    os.close(keyboard)
    os.close(terminal)


def test_the_first_run_asks_tries_saves_and_offers_pairing(admin, accounts, type_in):
    type_in("Bot token", "1:wrong")
    type_in("does not accept the bot token", f" {accounts['HQ_TELEGRAM_TOKEN']} ")
    type_in("Model key", "sk-wrong")
    admin.await_output("does not accept the model key")
    assert not (admin.home / "hq.env").exists()
    type_in("Model key", accounts["HQ_MODEL_KEY"])
    admin.await_output("HQ is up")
    assert "not a subscription" in admin.log.read_text()
    assert "?start=" in admin.log.read_text()
    saved = admin.home / "hq.env"
    assert saved.stat().st_mode & 0o777 == 0o600
    stored = read_settings_file(admin.home)
    assert stored["HQ_TELEGRAM_TOKEN"] == accounts["HQ_TELEGRAM_TOKEN"]
    assert stored["HQ_MODEL_KEY"] == accounts["HQ_MODEL_KEY"]


def test_with_no_terminal_the_missing_settings_are_named(admin):
    sentence = admin.refusal("up", HQ_TELEGRAM_TOKEN="", HQ_MODEL_KEY="")
    assert "HQ_TELEGRAM_TOKEN and HQ_MODEL_KEY" in sentence


def test_a_busy_port_is_named(admin):
    with socket.create_server(("127.0.0.1", admin.port)):
        assert "HQ_DASHBOARD_PORT" in admin.refusal("up")


def test_a_wrong_token_ends_everything_with_one_sentence(admin):
    assert "HQ_TELEGRAM_TOKEN" in admin.refusal("up", HQ_TELEGRAM_TOKEN="1:wrong")
    until(lambda: not admin.processes())


@pytest.mark.parametrize(
    ("command", "setting", "url"),
    [
        ("up", "HQ_DATABASE_URL", "postgresql://hq:hunter2@127.0.0.1:{port}/hq"),
        ("migrate", "HQ_DATABASE_URL", "mysql://hq:hunter2@127.0.0.1:{port}/hq"),
        ("dashboard", "HQ_REDIS_URL", "redis://:hunter2@127.0.0.1:{port}"),
        ("dashboard", "HQ_REDIS_URL", "hunter2"),
    ],
)
def test_a_wrong_server_is_named_without_its_password(admin, command, setting, url):
    sentence = admin.refusal(command, **{setting: url.format(port=free_port())})
    assert setting in sentence and "hunter2" not in sentence
