"""An admin with a home of their own, who runs the real `hq` command."""

import os
import re
import subprocess
import sys
from pathlib import Path

import platformdirs
import psutil

from tests.host.processes import free_port, those, until, working_in

HQ = str(Path(sys.executable).with_name("hq"))
LOGGED = re.compile(r"\[(info|warning) *\]")


class Admin:
    def __init__(self, folder, **settings):
        self.folder, self.home, self.log = folder, folder / "my hq", folder / "up.log"
        self.port = free_port()
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "XDG_CACHE_HOME": str(platformdirs.user_cache_path()),
            "HQ_HOME": str(self.home),
            "HQ_WORKERS": "1",
            "HQ_DASHBOARD_PORT": str(self.port),
            **{name: value for name, value in os.environ.items() if name.startswith("SSL_CERT")},
            **settings,
        }

    def run(self, *arguments, **settings):
        return subprocess.run(
            [HQ, *arguments], env=self.env | settings, cwd=self.folder, timeout=120,
            stdin=subprocess.DEVNULL, capture_output=True, text=True,
        )  # fmt: skip

    def refusal(self, *arguments, **settings):
        """The one sentence with which the command fails."""
        done = self.run(*arguments, **settings)
        assert done.returncode == 1, done
        [sentence] = [line for line in done.stderr.splitlines() if not LOGGED.search(line)]
        return sentence

    def start(self, stdin=subprocess.DEVNULL):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [HQ, "up"], env=self.env, cwd=self.folder, stdin=stdin, stdout=log, stderr=log,
                start_new_session=True,
            )  # fmt: skip

    def await_output(self, text):
        until(lambda: text in self.log.read_text() or self.process.poll() is not None, 120)
        assert text in self.log.read_text(), self.log.read_text()

    def up(self):
        self.start()
        self.await_output("HQ is up")

    def part(self, name):
        children = psutil.Process(self.process.pid).children()
        return next(iter(those(children, lambda child: child.name() == f"hq {name}")), None)

    def stop(self):
        self.process.terminate()
        assert self.process.wait(60) == 0

    def processes(self):
        return working_in(self.folder)

    def end_all(self):
        """Until none is left, as one may start another meanwhile."""
        until(lambda: not those(self.processes(), lambda process: process.kill() or True))
