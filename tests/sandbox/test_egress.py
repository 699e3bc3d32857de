import socket
from datetime import timedelta

import pytest

from workers.network.egress import Egress
from workers.network.reach import Reach


@pytest.fixture
def ask(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def send(reach, request, resolver=lambda _: ["127.0.0.2"]):
        with Egress(tmp_path / "s", reach, resolver) as egress, socket.socket(socket.AF_UNIX) as to:
            to.connect("s")
            to.sendall(request.encode())
            with to.makefile("rb") as answer:
                return answer.read().decode(), egress.reached

    return send


def test_a_plain_request_goes_on_without_what_was_meant_for_the_proxy(ask, mirror):
    head = f"POST http://{mirror.host}/a?b=1 HTTP/1.1\r\nHost: other\r\nProxy-Authorization: x\r\n"
    answer, reached = ask(Reach(frozenset({mirror.host})), f"{head}Content-Length: 2\r\n\r\nhi")
    assert answer.endswith("\r\n\r\nhi")
    headers = {"Host": mirror.host, "Content-Length": "2", "Connection": "close"}
    assert mirror.seen == [("/a?b=1", headers, b"hi")]
    assert reached == {mirror.host}


def test_a_tunnel_resolves_once_and_keeps_bytes_sent_early(ask, mirror):
    answers = [["127.0.0.2"]]
    request = f"CONNECT {mirror.host} HTTP/1.1\r\n\r\nGET / HTTP/1.0\r\n\r\n"
    answer, _ = ask(Reach(frozenset({mirror.host})), request, lambda _: answers.pop())
    assert answer.startswith("HTTP/1.1 200 Connected\r\n\r\n")
    assert answer.endswith("a package")


@pytest.mark.parametrize("reach", [Reach(), Reach(public=True), Reach(anywhere=True)])
def test_a_refusal_names_the_host_and_records_nothing(ask, mirror, reach):
    answer, reached = ask(reach, f"GET http://a.test:{mirror.server_port}/ HTTP/1.1\r\n\r\n")
    assert answer.startswith("HTTP/1.1 403 This sandbox may not reach a.test:")
    assert (reached, mirror.seen) == (set(), [])


@pytest.mark.parametrize(
    "line",
    ["hello", "GET / HTTP/1.1", "GET ftp://a/ HTTP/1.1", "CONNECT a:99999 HTTP/1.1", "é é é"],
)
def test_a_malformed_request_is_told_so(ask, line):
    assert ask(Reach(anywhere=True), f"{line}\r\n\r\n")[0].startswith("HTTP/1.1 400 ")


def test_an_unknown_host_is_a_bad_gateway(ask):
    def unknown(_):
        raise socket.gaierror("Name or service not known")

    answer, _ = ask(Reach(public=True), "CONNECT a.test:443 HTTP/1.1\r\n\r\n", unknown)
    assert answer.startswith("HTTP/1.1 502 ")


def test_tools_in_a_sandbox_reach_the_named_host_and_no_other(site, mirror):
    def fetch(reach):
        script = 'git ls-remote "http://$1/repository"'
        with site().box(reach) as box:
            return box.run(script, mirror.host, timeout=timedelta(minutes=1)).output

    assert "403" in fetch(Reach(frozenset({"a.test"})))
    assert "unable to access" in fetch(Reach())
    assert mirror.seen == []
    fetch(Reach(frozenset({mirror.host})))
    assert mirror.seen[0][0].startswith("/repository/info/refs")
