import json
import re
import shlex
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.model.jobs import Job
from hq_core.model.sources import OutsideEvent
from hq_core.records.jobs import leases
from hq_core.records.sources.watch import Watch
from tests.actions.conftest import spare_children  # noqa: F401
from tests.mcp_servers.crm import Crm
from tests.standins.site import Site
from workers.jobs.runners import RUNNERS
from workers.processes.job_runner import JobRunner
from workers.sources.watch_items import items_in

DOCS = Path(__file__).parents[2] / "docs/sources.md"


def poll(scene, **later):
    """The titles of all events, after the polls that are due."""
    scene.wait(**later or {"days": 1})
    with scene.db.read() as tx:
        jobs = tx.scalars(select(Job.id).where(leases.WAITING, Job.kind == "source")).all()
    for job in jobs:
        JobRunner(scene.db, scene.settings, RUNNERS).perform(job)
    with scene.db.read() as tx:
        return tx.scalars(select(OutsideEvent.title).order_by(OutsideEvent.id)).all()


def issue(number, seen="09:00"):
    return {"id": str(number), "title": f"Error {number}", "lastSeen": seen, "metadata": {}}


def test_the_recipe_for_sentry_files_only_what_is_new(scene, cli, merge, monkeypatch, tmp_path):
    recipe = DOCS.read_text().partition("### Sentry")[2]
    script, commands = re.findall(r"```sh\n(.*?)```", recipe, re.S)[:2]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HQ_SECRET_SENTRY_TOKEN", "dummy-token")
    with closing(Site()) as sentry:

        def shows(*issues):
            sentry.serve("/api/0/organizations/acme/issues/", json.dumps(issues))

        Path("sentry-issues.sh").write_text(script.replace("https://sentry.io", sentry.url))
        Path("sentry-issues.sh").chmod(0o700)
        for line in commands.replace("\\\n", "").splitlines()[1:]:
            cli(*shlex.split(line)[1:])
        shows(issue(1))
        assert poll(scene) == poll(scene) == [] and scene.live_runs() == []
        assert sentry.headers["Authorization"] == "Bearer dummy-token"
        shows(issue(2), issue(1))
        assert poll(scene, minutes=1) == []
        assert poll(scene) == ["Error 2"]
        merge(scene.accepted(scene.specify("T1")))
        assert poll(scene) == ["Error 2"]  # it is still listed, but has not happened since
        shows(issue(2, "11:00"), issue(1))
        assert poll(scene) == ["Error 2", "Error 2"]


def test_a_failing_watch_is_retried_and_the_owner_is_told_once(scene, cli, tmp_path):
    rows = tmp_path / "rows"
    cli("lookup", "add", "rows", "--", "cat", rows)
    cli("source", "add", "orders", "watch", "lookup=rows", "existing=true")
    for _ in range(7):
        poll(scene, minutes=11)
    (told,) = scene.messages()
    assert told.text.startswith("I cannot read orders: rows exited with 1: cat:")
    rows.write_text("order 7 is stuck\n")
    assert poll(scene, minutes=11) == ["order 7 is stuck"]
    assert scene.messages()[-1].text == "orders works again."


def test_a_watch_calls_a_reading_mcp_tool_and_no_other(scene, cli, tmp_path):
    crm = Crm(cli, tmp_path)
    crm.plan(
        result={"content": [{"type": "text", "text": '{"leads": [{"id": 1, "name": "Acme"}]}'}]}
    )
    crm.add()
    assert "not a reading tool" in cli.refusal("source", "add", "a", "watch", "tool=crm.create")
    cli("source", "add", "leads", "watch", "tool=crm.find", 'arguments={"n": 5}', "existing=1")
    assert poll(scene) == ["Acme"]
    assert crm.calls() == [{"n": 5}]


@pytest.mark.parametrize(
    ("result", "settings", "keys"),
    [
        ('\ufeff[{"id": 0}, {"id": 1}]', {}, ["0", "1"]),
        ('{"id": 1, "tags": []}\r\n{"id": 2}\r\n', {}, ["1", "2"]),
        ('{"id": 1, "tags": ["a"]}', {}, ["1"]),
        ('{"data": {"rows": [{"a": {"b": 7}}]}}', {"items": "data.rows", "key": "a.b"}, ["7"]),
        ('{"total": 0, "rows": []}', {}, []),
        ('no;note\r\n7;"two\r\nlines"\r\n', {"key": "no"}, ["7"]),
        ("[warn] disk\n\n[warn] memory\n", {}, ["[warn] disk", "[warn] memory"]),
        ("Found:\n## 1. AB-2\nSee AB-2\n## 2. AB-1", {"pattern": r"AB-\d+"}, ["AB-2", "AB-1"]),
        ("", {"key": "id"}, []),
    ],
)
def test_results_are_cut_into_items(result, settings, keys):
    assert [item.key for item in items_in(Watch(lookup="x", **settings), result)] == keys


@pytest.mark.parametrize("result", ['{"detail": "Invalid token"}', "<html>Sign in</html>"])
def test_a_result_without_the_key_is_a_failure_and_no_event(result):
    with pytest.raises(Refused, match="no field id"):
        items_in(Watch(lookup="x", key="id"), result)
