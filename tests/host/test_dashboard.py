import subprocess
import sys

import pytest
from redis import Redis
from rq import Queue
from rq.serializers import JSONSerializer

from hq_admin.servers.valkey import Valkey
from hq_admin.web.access import PASSWORD_FILE, password
from hq_admin.web.app import create_app
from hq_core.base.errors import Unavailable
from hq_core.base.settings import Settings
from tests.host.processes import until

ADMIN = ("anyone", "пароль")
OWN_PAGE = {"Origin": "http://localhost"}
REGISTRIES = ["queued", "started", "finished", "failed", "deferred", "scheduled", "canceled"]
WORKER = """
import sys, redis, rq, rq.serializers
connection = redis.from_url(sys.argv[1])
rq.SimpleWorker(["tacts"], connection=connection, serializer=rq.serializers.JSONSerializer).work()
"""


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """A queue with a finished, a failed, a running and a waiting job."""
    with Valkey(tmp_path_factory.mktemp("valkey")).used() as url:
        jobs = Queue("tacts", connection=Redis.from_url(url), serializer=JSONSerializer)
        jobs.enqueue("math.sqrt", 4, job_id="finished", meta={"run": 1})
        jobs.enqueue("math.sqrt", -1, job_id="failed")
        running = jobs.enqueue("time.sleep", 200, job_id="started", description="tact main")
        jobs.enqueue("time.sleep", 200, job_id="queued")
        with subprocess.Popen([sys.executable, "-c", WORKER, url]) as worker:
            try:
                until(lambda: running.get_status() == "started")
                yield url, jobs
            finally:
                worker.kill()


def no_postgres():
    raise Unavailable("Postgres failed.")


def client_of(redis_url, home):
    app = create_app(Settings(home=home, redis_url=redis_url), no_postgres, ADMIN[1])
    return app.test_client()


@pytest.fixture
def client(busy, tmp_path):
    return client_of(busy[0], tmp_path)


def test_every_page_works_while_a_json_job_runs(client):
    pages = [
        "/queues/",
        "/queues/0/view/workers",
        "/queues/0/view/jobs",
        "/queues/0/data/queues.json",
    ]
    for name in REGISTRIES:
        pages += [f"/queues/0/view/jobs/tacts/{name}/8/asc/1"]
        listing = client.get(f"/queues/0/data/jobs/tacts/{name}/8/asc/1.json", auth=ADMIN).json
        assert [job["id"] for job in listing["jobs"]] == ([name] if name in REGISTRIES[:4] else [])
    for job in REGISTRIES[:4]:
        pages += [f"/queues/0/view/job/{job}", f"/queues/0/data/job/{job}.json"]
    for page in pages:
        assert client.get(page, auth=ADMIN, follow_redirects=True).status_code == 200, page
    [worker] = client.get("/queues/0/data/workers.json", auth=ADMIN).json["workers"]
    assert worker["current_job"]["description"] == "tact main"


def test_a_jobs_text_is_escaped_and_the_redis_address_is_not_shown(client):
    page = client.get("/queues/0/view/job/failed", auth=ADMIN).text
    assert "<%- d.exc_info %>" in page and "<%=" not in page
    assert "valkey.sock" not in page


@pytest.mark.parametrize("page", ["/", "/tasks/T1", "/static/hq.css", "/queues/", "/nothing"])
@pytest.mark.parametrize("auth", [None, ("anyone", ""), ("anyone", "wrong")])
def test_nothing_is_served_without_the_password(client, page, auth):
    assert client.get(page, auth=auth).status_code == 401


def test_a_foreign_host_name_is_refused_before_the_password_is_asked(client):
    assert client.get("/queues/", headers={"Host": "localhost.example.org"}).status_code == 400
    assert client.get("/queues/", auth=ADMIN, headers={"Host": "127.0.0.1:9"}).status_code == 200


def test_only_the_dashboards_own_pages_change_anything(client, busy):
    job = busy[1].enqueue("time.sleep", 1)
    delete = f"/queues/job/{job.id}/delete"
    for origin in ("http://example.org", "http://localhost:8000", "null"):
        assert client.post(delete, auth=ADMIN, headers={"Origin": origin}).status_code == 403
    assert client.post(delete, auth=ADMIN).status_code == 403
    assert client.get("/queues/requeue/tacts", auth=ADMIN).status_code == 405
    assert job.id in busy[1].job_ids and "failed" not in busy[1].job_ids
    assert client.post(delete, auth=ADMIN, headers=OWN_PAGE).json == {"status": "OK"}
    assert client.get(f"/queues/0/view/job/{job.id}", auth=ADMIN).status_code == 404


def test_redis_being_down_is_a_plain_answer(tmp_path):
    client = client_of("unix:///nowhere/valkey.sock", tmp_path)
    assert client.get("/queues/0/data/workers.json", auth=ADMIN).status_code == 503


def test_postgres_being_down_is_a_plain_answer(client):
    answer = client.get("/", auth=ADMIN)
    assert (answer.status_code, answer.text) == (503, "Postgres failed.\n")


def test_the_password_is_generated_once_and_kept_private(tmp_path):
    first, other = Settings(home=tmp_path / "a"), Settings(home=tmp_path / "b")
    assert password(first) == password(first) != password(other)
    assert (first.home / PASSWORD_FILE).stat().st_mode & 0o777 == 0o600
    (first.home / PASSWORD_FILE).write_bytes(b"\xef\xbb\xbfmy own\r\n")
    assert password(first) == "my own"
