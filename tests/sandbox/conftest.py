import itertools
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hq_core.records.delivery.recipe import Recipe
from workers.sandbox.site import Site


@pytest.fixture
def site(tmp_path):
    """Makes a fresh clone of the given files. The sites of one test share a cache."""
    numbers = itertools.count()
    root = tmp_path / ("a long path with spaces " * 5)

    def make(tree=None, links=None, **recipe):
        number = next(numbers)
        clone = root / f"clone {number}"
        clone.mkdir(parents=True)
        for path, text in (tree or {"README": "Hello."}).items():
            (clone / path).parent.mkdir(parents=True, exist_ok=True)
            (clone / path).write_text(text)
        for path, target in (links or {}).items():
            (clone / path).symlink_to(target)
        script = "git init -q && git add -A && git -c user.name=O -c user.email=o@o commit -qm One"
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2020-01-01T00:00:00Z")
        subprocess.run(script, shell=True, cwd=clone, env=dates, check=True)
        return Site(root / "cache", root / f"scratch {number}", clone, (), Recipe(**recipe))

    return make


class Echo(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.path, dict(self.headers), body))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body or b"a package")

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror():
    """A web server at a loopback address that `no_proxy` does not name."""
    with ThreadingHTTPServer(("127.0.0.2", 0), Echo) as server:
        server.seen, server.host = [], f"127.0.0.2:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()
