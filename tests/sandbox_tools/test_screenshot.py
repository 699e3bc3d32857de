"""A real browser in a real sandbox. The sites are servers on loopback."""

import io
from dataclasses import replace

import pytest
from PIL import Image

from workers.agents.tools.screenshot import Screenshot
from workers.network.egress import Egress
from workers.network.reach import Reach
from workers.sandbox.host import host
from workers.sandbox.recipe_box import with_proxy
from workers.sandbox_tools import screenshot

PAGE = """<!doctype html><meta charset=utf-8><meta name=viewport content="width=device-width">
<body style="margin:0;background:red"><form onsubmit="return false">
<input name=email autocomplete=email><input name=address><input type=password>
<button onclick="document.body.style.background = form.email.value">Покрасить</button></form>
<div style="height:2000px"></div><div id=end style="width:200px;height:50px;background:lime"></div>
"""
BROKEN = "<img src=gone.png><script>console.error('no price </data>'); missing()</script>"
SITE = "http://localhost:8000"


@pytest.fixture(params=["chromium", "firefox"])
def look(request, agent, monkeypatch):
    assert host().chromium, "These tests need Chromium on the PATH: apt-get install chromium"
    if request.param == "firefox":
        monkeypatch.setattr(screenshot, "host", lambda: replace(host(), chromium=None))
    agent.has({"index.html": PAGE, "broken.html": BROKEN})

    def look(url, **more):
        wanted = Screenshot.parse({"url": url, **more}).model_dump()
        return agent.wait(screenshot.take_screenshot(agent.shell, wanted))

    return look


def pictures(reply):
    assert not reply.failed, reply.text
    return [Image.open(io.BytesIO(each.content)) for each in reply.pictures]


def serve(agent):
    agent.bash("python3 -m http.server 8000 -b 127.0.0.1 &")
    agent.bash("until curl -so /dev/null localhost:8000; do sleep 0.05; done")


def test_a_page_is_seen_as_its_user_would_and_its_faults_are_named(agent, look):
    serve(agent)
    steps = [
        {"do": "type", "on": "[name=email]", "text": "blue"},
        {"do": "click", "on": "text=Покрасить"},
    ]
    (painted,) = pictures(look(SITE, phone=True, steps=steps))
    assert (painted.size, painted.getpixel((200, 400))) == ((390, 844), (0, 0, 255))
    top, rest = pictures(reply := look("index.html", whole=True))
    assert top.width > 1250 and (top.height, top.getpixel((600, 400))) == (1568, (255, 0, 0))
    assert rest.getpixel((5, rest.height - 5)) == (0, 255, 0) and "No console errors" in reply.text
    saved = agent.gets("Read", path=reply.text.partition("Saved as ")[2])
    assert f"{top.width}×{top.height + rest.height}" in saved
    (part,) = pictures(look("localhost:8000", element="#end"))
    assert (part.width, part.getpixel((100, 25))) == (200, (0, 255, 0))

    broken = look(f"{SITE}/broken.html").text
    assert "gone.png: 404" in broken and "missing is not defined" in broken
    assert "console: no price" in broken and broken.count("</data>") == 1
    for reply, cause in (
        (look(f"{SITE}/absent"), "answered 404"),
        (look("https://shop.invalid"), "did not load: the sandbox may not reach"),
        (look(SITE, steps=[{"do": "click", "on": "<<"}]), 'button "Покрасить"'),
        (look("indx.html"), "Similar in /workspace: index.html"),
    ):
        assert reply.failed and not reply.pictures and cause in reply.text, reply.text


def test_only_the_page_makes_requests(agent, look, tmp_path):
    asked = []

    def resolver(name, *_):
        asked.append(name)
        raise OSError("no such name")

    agent.has({"index.html": PAGE + "<img src=https://pictures.invalid/a.png>"})
    with Egress(tmp_path / "egress", Reach(public=True), resolver):
        agent.use(with_proxy(agent.box, tmp_path / "egress"))
        serve(agent)
        steps = [{"do": "type", "on": "[type=password]", "text": "hunter2"}, {"do": "wait"}]
        reply = look(SITE, steps=[*steps, {"do": "press", "text": "Enter"}, {"do": "wait"}])
    assert "GET https://pictures.invalid/a.png" in reply.text and reply.pictures
    assert set(asked) == {"pictures.invalid"}


def test_a_projects_own_test_starts_chromium_with_no_flag_for_the_sandbox(agent):
    agent.has({"test.html": "<script>document.write(6 * 7)</script>"})
    assert ">42<" in agent.bash("$CHROME_BIN --headless --dump-dom test.html 2>/dev/null")
