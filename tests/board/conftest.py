import threading
from contextlib import closing, contextmanager

import pytest
from werkzeug.serving import make_server

from hq_admin.web.app import create_app
from hq_core.base.settings import Settings
from tests.board import shop
from tests.scene import Scene

ADMIN = ("owner", "password")


def app_of(scene, password=ADMIN[1]):
    settings = Settings(home=scene.settings.home, redis_url="unix:///nowhere/valkey.sock")
    return create_app(settings, lambda: scene.db, password)


@contextmanager
def served(scene, app=None):
    server = make_server("127.0.0.1", 0, app or app_of(scene), threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.05,)).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()


@pytest.fixture(scope="package")
def morning(databases, tmp_path_factory):
    """For tests that only look."""
    with closing(Scene(databases.fresh(), tmp_path_factory.mktemp("morning"))) as scene:
        shop.play(scene)
        yield scene


@pytest.fixture(scope="package")
def browser():
    from tests.board.browser import chromium

    with chromium() as made:
        yield made


@pytest.fixture(scope="package")
def site(browser):
    from tests.board.browser import Site

    made = Site(browser)
    with served(None, made) as made.url:
        yield made


@pytest.fixture(params=["phone", "desktop"])
def reader(request, site, scene):
    """A page on the test's scene, at each width."""
    with site.reader(scene, request.param) as page:
        yield page
