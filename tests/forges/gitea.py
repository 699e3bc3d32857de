"""A real Gitea from conda-forge, and what people do on it."""

import itertools
import os
import subprocess
from functools import partial

import httpx

from tests.host.processes import free_port, until
from workers.base.programs import installed, program

CONFIG = """\
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
"""
PASSWORD = "a password for tests"


class Gitea:
    def __init__(self, folder):
        port, self._folder = free_port(), folder
        self.url, self._names = f"http://127.0.0.1:{port}", itertools.count()
        (folder / "app.ini").write_text(CONFIG.format(port=port))
        binary = installed("gitea", ("gitea 1.25.*",)) / "bin/gitea"
        # Gitea refuses to run as root.
        nobody = ("--unshare-user", "--uid", "65534", "--gid", "65534", "--dev-bind", "/", "/")
        command = [program("sandbox", "bwrap"), *nobody, "--unshare-pid", "--die-with-parent"]
        command += [binary, "--work-path", folder, "--config", folder / "app.ini"]
        env = {"PATH": os.environ["PATH"], "HOME": str(folder), "USER": "nobody"}
        # Each push starts the program anew for each hook, which then mostly collects garbage.
        env |= {"GOGC": "off", "GOMEMLIMIT": "400MiB"}
        self._process = subprocess.Popen([*command, "web"], env=env, cwd=folder)
        self._client = httpx.Client(base_url=f"{self.url}/api/v1", timeout=120)
        until(self._answers, 120)
        admin = ("--username", "admin", "--password", PASSWORD, "--email", "admin@example.org")
        subprocess.run(
            [*command, "admin", "user", "create", "--admin", *admin], env=env, check=True
        )
        self.tokens = {}
        for name in ("owner", "colleague", "stranger", "lint-bot"):
            account = {"username": name, "email": f"{name}@example.org", "password": PASSWORD}
            self._client.post(
                "/admin/users",
                json=account | {"must_change_password": False},
                auth=("admin", PASSWORD),
            ).raise_for_status()
            self.tokens[name] = self.new_token(name, "all")
        self.least_token = self.new_token("owner", "write:repository", "read:issue")

    def close(self):
        self._client.close()
        self._process.kill()
        self._process.wait()

    def create(self, name, branch):
        self.call("POST", "/user/repos", name=name, default_branch=branch)
        # This hook is one start of three in each push; protection is in `pre-receive`.
        (self._folder / f"data/gitea-repositories/owner/{name}.git/hooks/update").unlink()

    def new_token(self, name, *scopes):
        asked = {"name": f"token {next(self._names)}", "scopes": scopes}
        made = self._client.post(f"/users/{name}/tokens", json=asked, auth=(name, PASSWORD))
        return made.raise_for_status().json()["sha1"]

    def ask(self, method, path, who="owner", /, **body):
        headers = {"authorization": f"token {self.tokens[who]}"}
        return self._client.request(method, path, json=body or None, headers=headers)

    def call(self, method, path, who="owner", /, **body):
        reply = self.ask(method, path, who, **body)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def upload(self, path, name, content):
        headers = {"authorization": f"token {self.tokens['owner']}"}
        self._client.post(
            path, files={"attachment": (name, content)}, headers=headers
        ).raise_for_status()

    def _answers(self):
        assert self._process.poll() is None
        try:
            return self._client.get("/version").is_success
        except httpx.TransportError:
            return False


class OnGitea:
    kind = "gitea"

    def __init__(self, gitea, name, branch):
        self._gitea, self._branch, self.site, self.name = gitea, branch, gitea.url, f"owner/{name}"
        self.url = f"{self.site}/{self.name}.git"
        self.token = gitea.least_token
        self.issues_token = gitea.tokens["owner"]
        self.readers_token = gitea.tokens["stranger"]
        gitea.create(name, branch)
        self.call("PUT", "/collaborators/colleague", permission="write")

    def call(self, method, path, who="owner", /, **body):
        return self._gitea.call(method, f"/repos/{self.name}{path}", who, **body)

    def await_branch(self, name=""):
        """Gitea takes in a push a moment after it."""
        until(lambda: not self.call("GET", "")["empty"], 60)
        until(lambda: not name or name in [each["name"] for each in self.call("GET", "/branches")])

    def pulls(self):
        return sorted(self.call("GET", "/pulls?state=all"), key=lambda pull: pull["number"])

    def report(self, commit, state, name="tests"):
        self.call("POST", f"/statuses/{commit}", state=state, context=name, description="2 of 9")

    def review(self, number, who, event, text="", inline=()):
        comments = [{"path": "pay.conf", "new_position": 1, "body": body} for body in inline]
        event = {"APPROVE": "APPROVED"}.get(event, event)
        self.call(
            "POST", f"/pulls/{number}/reviews", who, event=event, body=text, comments=comments
        )

    def comment(self, number, who, text):
        self.call("POST", f"/issues/{number}/comments", who, body=text)

    def file_issue(self, title, text, who="owner"):
        return self.call("POST", "/issues", who, title=title, body=text)["number"]

    def edit_issue(self, number, text):
        self.call("PATCH", f"/issues/{number}", body=text)

    def edit_comment(self, number, text):
        last = self.call("GET", f"/issues/{number}/comments")[-1]
        self.call("PATCH", f"/issues/comments/{last['id']}", body=text)

    def attach(self, number, name, content):
        self._gitea.upload(f"/repos/{self.name}/issues/{number}/assets", name, content)

    def label(self, number, who, name="hq"):
        if name not in [each["name"] for each in self.call("GET", "/labels")]:
            self.call("POST", "/labels", name=name, color="#336699")
        self.call("POST", f"/issues/{number}/labels", who, labels=[name])

    def assign(self, number, who, login):
        self.call("PATCH", f"/issues/{number}", who, assignees=[login])

    def label_without_rights(self, number):
        self.call("PUT", "/collaborators/stranger", permission="write")
        self.label(number, "stranger")
        self.call("DELETE", "/collaborators/stranger")

    def comments(self, number):
        return [each["body"] for each in self.call("GET", f"/issues/{number}/comments")]

    def close(self, number):
        self.call("PATCH", f"/pulls/{number}", state="closed")

    def merge(self, number, method):
        until(lambda: self.call("GET", f"/pulls/{number}")["mergeable"], 60)
        self.call("POST", f"/pulls/{number}/merge", "colleague", Do=method)

    def allow_only_squash(self):
        others = ("merge_commits", "rebase", "rebase_explicit", "fast_forward_only_merge")
        self.call("PATCH", "", has_pull_requests=True, **{f"allow_{n}": False for n in others})

    def protect(self):
        """A pull request needs an approval, and must hold the base."""
        self.call(
            "POST", "/branch_protections",
            rule_name=self._branch,
            required_approvals=1,
            block_on_outdated_branch=True,
            enable_push=True,
            enable_push_whitelist=True,
            push_whitelist_usernames=["owner"],
        )  # fmt: skip

    def await_behind(self, number):
        """Gitea sees it a moment late, and tells only one who tries to merge."""
        path, no_commit = f"/repos/{self.name}/pulls/{number}/merge", "0" * 40
        attempt = partial(self._gitea.ask, "POST", path, Do="squash", head_commit_id=no_commit)
        until(lambda: "behind" in attempt().text, 60)

    def rename(self, branch):
        self.call("PATCH", f"/branches/{self._branch}", name=branch)
