"""An admin with a home of their own, who runs the real `hq` command."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs
import psutil

from tests.host.processes import free_port, until, working_in

HQ = str(Path(sys.executable).with_name("hq"))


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
        [sentence] = [line for line in done.stderr.splitlines() if "[info" not in line]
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
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                if name in child.cmdline():
                    return child
        return None

    def processes(self):
        return working_in(self.folder)

    def end_all(self):
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
