"""A shop with a history, in an HQ that is not running."""

import json
import subprocess

from hq_core.records.delivery.recipe import Recipe
from hq_core.records.delivery.surfaces import add_surface
from hq_core.views.budgets.costs import costs_view
from tests.host.admin import HQ
from tests.world import World


class Past(World):
    def __init__(self, folder, database_url, **more):
        super().__init__(folder, database_url, **more)
        self.commit({"run.sh": 'for test in test_*.sh; do sh "$test"; done\n'})
        self.commit({"test_shop.sh": "test -f pay.conf\n"})
        self.git("tag", "v1")
        with self.db.write() as tx:
            add_surface(tx, "shop", str(self.shop), "main", Recipe(checks=["sh -e run.sh"]))

    def change(self, message, files):
        self.commit(files)
        self.git("commit", "--amend", "-qm", message)
        return self.git("rev-parse", "HEAD")

    def feature(self, name):
        files = {f"{name}.conf": "on\n", f"test_{name}.sh": f"grep -qx on {name}.conf\n"}
        return self.change(f"Switch {name} on", files)

    def trial(self, *options):
        return json.loads(self.hq("trial", "shop", "--yes", "--json", *options))

    def start_trial(self, *options):
        return subprocess.Popen(
            [HQ, "trial", "shop", "--yes", *options], env=self.env, cwd=self.folder, text=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        )  # fmt: skip

    def costs(self):
        with self.db.read() as tx:
            return costs_view(tx)
