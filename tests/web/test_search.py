import asyncio
import json
import socket
import ssl
import subprocess
from contextlib import closing

import pytest

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from tests.standins.site import Site
from workers.sandbox.host import host
from workers.web.search import search

ENGINE = "html.duckduckgo.com"
FOUND = """<div class="result__body"><h2>Paylib</h2><a href="https://paylib.test/">Pay.</a></div>"""
NOTHING = """<div class="result__body"><div class="no-results">No results.</div></div>"""


def no_name_resolves(_):
    raise socket.gaierror


@pytest.fixture
def find(tmp_path):
    def found(**settings):
        chosen = Settings(home=tmp_path, **settings)
        results = asyncio.run(search("оплата & retries", chosen, tmp_path, no_name_resolves))
        return [(each.title, each.url, each.text) for each in results]

    return found


@pytest.fixture
def engine(tmp_path, proxy, monkeypatch):
    """Stands for one engine, behind a proxy that leads nowhere else."""
    key, certificate = tmp_path / "key.pem", tmp_path / "engine.pem"
    make = f"""openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1
        -subj /CN={ENGINE} -addext subjectAltName=DNS:{ENGINE} -addext basicConstraints=CA:FALSE"""
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    host.cache_clear()
    with closing(Site(tls)) as made:
        proxy.behind[ENGINE] = made.server_address
        yield made
    host.cache_clear()


def test_the_search_with_no_key_tells_nothing_found_from_being_turned_away(engine, find):
    engine.serve("/html/", FOUND)
    assert find() == [("Paylib", "https://paylib.test/", "Pay.")]
    assert "%26+retries" in engine.seen[0]
    engine.serve("/html/", lambda path: NOTHING if "retries" in path else FOUND)
    assert find() == []
    for status in (202, 200):
        engine.serve("/html/", "Are you a robot?", status=status)
        with pytest.raises(Refused, match="The search failed") as failure:
            find()
        assert "no results" not in str(failure.value).lower()


def test_searxng_tells_nothing_found_from_a_failure(site, find):
    def answering(answer, status=200):
        site.serve("/search", json.dumps(answer), "application/json", status)
        return find(search="searxng", search_api=site.url + "/")

    many = [{"url": f"https://{n}.test/", "title": "T", "content": "C"} for n in range(30)]
    assert answering({"results": many})[7:] == [("T", "https://7.test/", "C")]
    assert site.seen[0].endswith("%26+retries&format=json")
    assert answering({"results": [], "unresponsive_engines": []}) == []
    for answer, status, cause in [
        ({"results": [], "unresponsive_engines": [["google", "CAPTCHA"]]}, 200, "google: CAPTCHA"),
        ({}, 403, "search.formats"),
        ({"error": "down"}, 200, "not a list of results"),
    ]:
        with pytest.raises(Refused, match=f"The search failed.*{cause}"):
            answering(answer, status)
    with pytest.raises(Refused, match="HQ_SEARCH_API"):
        find(search="searxng")


def test_brave_gets_its_key_and_no_error_shows_it(site, find):
    settings = {"search": "brave", "search_api": site.url, "search_key": "key-canary"}
    result = {"title": "Q&amp;A", "url": "https://a.test/", "description": "It&#x27;s"}
    site.serve("/web/search", json.dumps({"query": {}, "web": {"results": [result]}}))
    assert find(**settings) == [("Q&A", "https://a.test/", "It's")]
    assert site.headers["X-Subscription-Token"] == "key-canary"
    site.serve("/web/search", "key-canary is wrong", status=422)
    with pytest.raises(Refused, match="HQ_SEARCH_KEY") as failure:
        find(**settings)
    assert "canary" not in str(failure.value)
