import pytest

from hq_admin.web.access import PASSWORD_FILE, password
from hq_admin.web.app import create_app
from hq_core.base.errors import Unavailable
from hq_core.base.settings import Settings

ADMIN = ("anyone", "пароль")
OWN_PAGE = {"Origin": "http://localhost"}


def no_postgres():
    raise Unavailable("Postgres failed.")


@pytest.fixture
def client(tmp_path):
    settings = Settings(home=tmp_path, redis_url="unix:///nowhere/valkey.sock")
    return create_app(settings, no_postgres, ADMIN[1]).test_client()


@pytest.mark.parametrize("page", ["/", "/tasks/T1", "/static/hq.css", "/queues/", "/nothing"])
@pytest.mark.parametrize("auth", [None, ("anyone", ""), ("anyone", "wrong")])
def test_nothing_is_served_without_the_password(client, page, auth):
    assert client.get(page, auth=auth).status_code == 401


def test_a_foreign_host_name_is_refused_before_the_password_is_asked(client):
    assert client.get("/queues/", headers={"Host": "localhost.example.org"}).status_code == 400
    assert client.get("/queues/", auth=ADMIN, headers={"Host": "127.0.0.1:9"}).status_code == 200


def test_only_the_dashboards_own_pages_may_post(client):
    for origin in ("http://example.org", "http://localhost:8000", "null"):
        assert client.post("/", auth=ADMIN, headers={"Origin": origin}).status_code == 403
    assert client.post("/", auth=ADMIN).status_code == 403
    assert client.post("/", auth=ADMIN, headers=OWN_PAGE).status_code == 405


def test_postgres_being_down_is_a_plain_answer(client):
    answer = client.get("/", auth=ADMIN)
    assert (answer.status_code, answer.text) == (503, "Postgres failed.\n")
    assert "Postgres is down" in client.get("/queues/0/data/warning.json", auth=ADMIN).text


def test_the_password_is_generated_once_and_kept_private(tmp_path):
    first, other = Settings(home=tmp_path / "a"), Settings(home=tmp_path / "b")
    assert password(first) == password(first) != password(other)
    assert (first.home / PASSWORD_FILE).stat().st_mode & 0o777 == 0o600
    (first.home / PASSWORD_FILE).write_bytes(b"\xef\xbb\xbfmy own\r\n")
    assert password(first) == "my own"
