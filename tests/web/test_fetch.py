import asyncio
import gzip
import itertools
import socket
import time
from datetime import timedelta

import pytest
from hypothesis import given, strategies

from hq_core.base import limits
from hq_core.base.errors import Refused
from tests.sandbox_tools.test_read import pdf
from workers.network.reach import Reach
from workers.web.address import parse_address
from workers.web.fetch import fetch, pages_of
from workers.web.inside.to_text import of_html

MANUAL = """<!doctype html><title>Retries · Paylib</title><style>p {color: red}</style>
<nav><a href="/pricing">Pricing</a> Cookie settings</nav>
<main><h1>Retries<a class="headerlink" href="#top">¶</a></h1>
<p>Pass <code>max_retries</code>; see <a href="../errors">errors</a>.<script>track()</script>
<pre><code>if late:
    pay(max_retries=3)</code><button>copy</button></pre>
<table><tr><th>Plan<th>Price<tr><td>Pro<td>$29</table>
<div class="card"><span>Team</span><div>$99</div></div>
<img src="data:image/png;base64,AAAA" alt="A chart"></main><footer>All rights reserved</footer>"""


def only_loopback(host):
    if host in ("127.0.0.1", "inner.test"):
        return ["127.0.0.1"]
    raise socket.gaierror


@pytest.fixture
def get(site, tmp_path):
    def fetched(url, reach=None):
        async def permit(*_):
            return reach or Reach(frozenset({site.host}), public=True)

        return asyncio.run(fetch(parse_address(url), permit, tmp_path, only_loopback))[1]

    return fetched


def test_a_page_keeps_its_code_tables_prices_and_links_and_loses_its_surroundings():
    text = of_html(MANUAL.encode(), None, "https://paylib.test/docs/retries/")
    assert text.startswith("Title: Retries · Paylib\n\n# Retries\n")
    for kept in ("`max_retries`", "[errors](https://paylib.test/docs/errors)", "| Pro | $29 |"):
        assert kept in text
    assert "```\nif late:\n    pay(max_retries=3)\n```" in text and "$99" in text
    assert text.endswith("A chart\n\nMenu: [Pricing](https://paylib.test/pricing)")
    assert not any(lost in text for lost in ("track", "color", "Cookie", "rights", "base64"))


def test_a_table_that_only_lays_out_keeps_its_lines_and_the_tables_within():
    numbered = "<table><td class=linenos><pre>1\n2</pre><td><pre>if late:\n    pay()</pre></table>"
    prices = "<table><tr><th>Plan<th>Key<tr><td>Pro<td><pre>pro</pre></table>"
    text = of_html(f"{numbered}<table><td><h2>Plans</h2>{prices}</table>".encode(), None, "")
    assert text.startswith("```\nif late:\n    pay()\n```\n\n## Plans\n\n| Plan | Key |\n")
    assert "\n| Pro | " in text


@pytest.mark.parametrize(
    ("html", "charset", "expected"),
    [
        ("<meta charset=windows-1251><p>Цена".encode("cp1251"), None, "Цена"),
        ("<p>Цена".encode("koi8-r"), "koi8-r", "Цена"),
        ("<p>Цена".encode(), "no-such-charset", "Цена"),
        (b"<div id=app></div><script>draw()</script>", None, "only a browser"),
        (b"", None, "no text"),
        (b"<a href='http://[bad'>Broken</a>", None, "Broken"),
    ],
)
def test_odd_pages_are_read(html, charset, expected):
    assert expected in of_html(html, charset, "https://shop.test/")


@given(strategies.lists(strategies.integers(0, 30_000), max_size=8))
def test_pages_are_bounded_and_add_up_to_the_whole(lengths):
    text = "\n".join("x" * length for length in lengths)
    pages = pages_of(text)
    assert "".join(pages) == text and max(map(len, pages)) <= limits.WEB_PAGE_CHARACTERS


@pytest.mark.parametrize(
    "given",
    [
        "",
        "file:///etc/passwd",
        "ftp://a.test",
        "http://",
        "http://a.test:99999",
        "http://a b/",
        "https://me:secret@a.test/",
        "https://a.test/" + "x" * 2000,
        "http://a.test/\x00",
    ],
)
def test_a_wrong_address_is_refused(given):
    with pytest.raises(Refused):
        parse_address(given)


def test_an_address_is_shown_as_it_is_sent():
    assert parse_address(" Docs.test:8443/a b#top").url == "https://docs.test:8443/a%20b"
    assert parse_address("http://аpple.test/\u202e").url == "http://xn--pple-43d.test/%E2%80%AE"


def test_a_page_a_pdf_text_and_a_file_are_fetched(site, get):
    site.serve("/manual", gzip.compress(MANUAL.encode()), Content_Encoding="gzip")
    assert "| Pro | $29 |" in get(site.redirect("/old", "/manual")).text
    paper = get(site.serve("/paper", pdf(["One", "Two"]), "application/octet-stream"))
    assert paper.text == "[PDF page 1]\nOne\n\n[PDF page 2]\nTwo" and paper.file.startswith(b"%PDF")
    assert get(site.serve("/api", '{"a": "<b>"}', "application/json")).text == '{"a": "<b>"}'
    assert get(site.serve("/logo", b"\x89PNG\0", "image/png")).file == b"\x89PNG\0"


def test_what_is_huge_endless_or_broken_is_refused_with_the_cause(site, get):
    bomb = gzip.compress(bytes(30 * limits.MIB))
    for url, cause in {
        site.serve("/huge", Content_Length=str(10**10)): "over 5 MiB",
        site.serve("/endless", itertools.repeat(b"<p>more" * 9000)): "over 5 MiB",
        site.serve("/bomb", bomb, "text/plain", Content_Encoding="gzip"): "over 20 MiB",
        site.serve("/cut", "<p>Half", Content_Length="900"): "could not be fetched",
        site.serve("/paper", "%PDF-1.4\nnothing"): "damaged or locked PDF",
        site.redirect("/loop", "/loop"): "redirects without end",
        site.redirect("/file", "file:///etc/passwd"): "no web address",
        f"{site.url}/gone": "answered 404",
    }.items():
        with pytest.raises(Refused, match=cause):
            get(url)


def test_a_page_that_drips_is_given_up(site, get, monkeypatch):
    monkeypatch.setattr(limits, "WEB_TIME", timedelta(seconds=1))
    with pytest.raises(Refused, match=r"did not finish answering|gave up"):
        get(site.serve("/drip", (time.sleep(0.1) or b"." for _ in itertools.count())))


def test_a_redirect_to_a_name_with_a_private_address_is_refused(site, other_site, get):
    other_site.serve("/", "Private")
    inner = f"inner.test:{other_site.server_port}"
    with pytest.raises(Refused, match=f"may not reach {inner}"):
        get(site.redirect("/go", f"http://{inner}/"))
    assert not other_site.seen


def test_an_allowed_site_has_only_public_addresses():
    reach = Reach(sites=frozenset({"docs.test:443"}))
    assert reach.addresses("docs.test", 443, lambda _: ["10.0.0.5", "93.184.216.34"]) == [
        "93.184.216.34"
    ]
    with pytest.raises(Refused):
        reach.addresses("docs.test", 22, lambda _: ["93.184.216.34"])


def test_the_owners_proxy_is_used(site, get, proxy):
    proxy.behind["docs.test"] = site.server_address
    site.serve("/", "<p>Behind")
    assert get("http://docs.test/", Reach(sites=frozenset({"docs.test:80"}))).text == "Behind"
    assert proxy.asked == ["CONNECT docs.test:80"]
