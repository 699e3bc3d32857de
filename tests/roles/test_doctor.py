import json
import threading
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from flask import Flask
from sqlalchemy import text, update
from werkzeug.serving import make_server

from hq_admin.accounts.checks import Verdict, check_model
from hq_core.base.errors import Refused
from hq_core.base.storage import preferences
from hq_core.base.storage.database import CHANGED
from hq_core.base.storage.listener import Listener
from hq_core.model.delivery import Surface
from tests.roles.shelf import write, write_skill
from tests.scene import transcribe
from tests.shop import Shop
from tests.standins.model import ModelApi


@pytest.fixture
def model(scene, accounts, tmp_path, monkeypatch):
    with scene.db.write() as tx:
        tx.execute(update(Surface).values(location=str(Shop(tmp_path / "shop").path)))
    with closing(ModelApi()) as made:
        for name, value in (accounts | {"HQ_MODEL_API": made.url}).items():
            monkeypatch.setenv(name, value)
        yield made


def examined(cli, *options):
    done = cli.run("doctor", "--json", *options)
    found = json.loads(done.output)
    assert all(each["fix"] for each in found if each["level"] != "ok")
    return done.exit_code, "\n".join("{level} {subject}: {what}".format(**each) for each in found)


def test_a_sound_hq_passes_with_advice_and_spends_nothing(scene, cli, model, tmp_path):
    for name, description in (("used", "Yes."), ("idle", "No."), ("mute", "")):
        write_skill(tmp_path / "kit", name, description)
    cli("skill", "add", tmp_path / "kit")
    cli("role", "set", "coder", "--skills", "used,idle")
    cli("role", "add", write(tmp_path / "cto.md", "---\nlens: Leads.\n---\nYou lead."))
    run = scene.start(scene.specify())
    with scene.db.write() as tx:
        transcribe(
            tx, run.id, [("call", "Bash cat /hq/files/skills/x/a.md; cd /hq/files/skills/used")]
        )

    code, said = examined(cli)

    assert (code, model.conversations) == (0, []), said
    assert "Its skill list is 7 of them, and may be 2,000." in said
    assert "advice role cto: It is named like a job title" in said
    assert "no role knows when to use them: mute." in said
    assert "Listed in every request, and never used: idle." in said


def test_each_fault_is_found_in_one_run(scene, cli, model, monkeypatch):
    first, second = scene.specify(), scene.specify(blocked_by=["T1"])
    cli("role", "set", "writer", "--usd", "0.01")
    with scene.db.write() as tx:
        tx.execute(update(Surface).values(branch="gone"))
        tx.execute(text("ALTER TABLE edges DISABLE TRIGGER no_cycle"))
        tx.execute(text("INSERT INTO edges VALUES (1, 2)"))
        preferences.BACKUP_FAILING.set(tx, "the disk is full")
    monkeypatch.setenv("HQ_MODEL_KEY", "wrong-key")
    monkeypatch.setenv("HQ_TELEGRAM_TOKEN", "1:wrong")
    monkeypatch.setenv("HQ_PRODUCER_MODEL", "unpriced")

    code, said = examined(cli)

    assert code == 1
    for fault in (
        "fault telegram: Telegram does not accept",
        "does not accept the model key",
        "has no branch gone",
        "fault role producer: HQ knows no model 'unpriced'",
        "fault role writer: Its $0.01 cannot pay",
        "fault backups",
        f"wrong count of blockers: {first}.",
        "fault graph: Waiting in a circle",
    ):
        assert fault in said
    assert "wrong-key" not in said
    assert "wrong count" not in examined(cli, "--repair")[1]
    assert scene.task(first).unmet == scene.task(second).unmet == 1


def test_strict_tells_a_monitor_that_hq_is_down(scene, cli, model):
    with scene.db.write() as tx:
        preferences.PULSE.set(tx, datetime.now(UTC) + timedelta(hours=1))  # it has just stopped
    code, said = examined(cli, "--strict")
    assert (code, "fault" in said, "warning running" in said) == (1, False, True)
    with closing(Listener(scene.db, CHANGED)):
        assert "fault running: No worker" in examined(cli)[1]


def test_a_database_that_is_down_stops_no_other_check(cli, model, tmp_path, monkeypatch):
    monkeypatch.setenv("HQ_DATABASE_URL", f"host={tmp_path}")
    code, said = examined(cli)
    assert (code, "fault database" in said, "ok telegram" in said) == (1, True, True)


def test_each_model_is_tried_at_its_own_provider(scene, monkeypatch):
    local = Flask(__name__)
    local.get("/v1/models")(lambda: {"data": []})
    server = make_server("127.0.0.1", 0, local)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    with closing(ModelApi("lab-key")) as lab:
        monkeypatch.setenv("HQ_PROVIDER_OLLAMA_API", f"http://127.0.0.1:{server.port}")
        monkeypatch.setenv("HQ_PROVIDER_LAB_API", lab.url)
        monkeypatch.setenv("HQ_PROVIDER_LAB_KEY", "lab-key")
        assert check_model(scene.settings, "claude-sonnet-5-5@lab") is Verdict.WORKS
        assert check_model(scene.settings, "qwen3@ollama") is Verdict.ANSWERS
        monkeypatch.setenv("HQ_PROVIDER_LAB_KEY", "other")
        with pytest.raises(Refused, match="HQ_PROVIDER_LAB_KEY"):
            check_model(scene.settings, "claude-sonnet-5-5@lab")
    server.shutdown()
