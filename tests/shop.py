"""The owner's small repository, in which card payments fail."""

import os
import subprocess

CHECK = "grep -q accepted pay.conf"


class Shop:
    def __init__(self, path):
        self.path = path
        path.mkdir()
        self.git("init", "-qb", "main")
        self.git("config", "user.name", "Owner")
        self.git("config", "user.email", "owner@example.org")
        self.commit({"pay.conf": "card = declined\n"})

    def git(self, *arguments):
        command = ["git", "-C", self.path, *arguments]
        return subprocess.check_output(command, env={"PATH": os.environ["PATH"]}, text=True).strip()

    def commit(self, files):
        for name, text in files.items():
            (self.path / name).write_text(text)
        self.git("add", *files)
        self.git("commit", "-qm", "Change the shop")

    def read(self, name):
        return (self.path / name).read_text()
