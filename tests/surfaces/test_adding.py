"""Adding and publishing from the chat, with real git, a real Gitea and a stand-in for ssh."""

import subprocess

import pytest

from bot.incoming.secret_values import take_value
from hq_core.model.forges import Hosting
from hq_core.records.chat.secret_requests import open_request
from tests.shop import Shop

# It lets in the key that is in `authorized`, and runs git's command in the folder.
SSH = """#!/bin/sh
cd "$(dirname "$0")"
for word; do test "$last" = -i && key=$(ssh-keygen -yf "$word"); last=$word; done
if test -n "$key" && grep -qsF "$key" authorized; then exec sh -c "$last"; fi
echo "git@git.test: Permission denied (publickey)." >&2; exit 255
"""


@pytest.fixture
def server(tmp_path, monkeypatch):
    (folder := tmp_path / "server").mkdir()
    (folder / "ssh").write_text(SSH)
    (folder / "ssh").chmod(0o755)
    monkeypatch.setenv("GIT_SSH_COMMAND", str(folder / "ssh"))
    return folder


def give_token(scene, token):
    scene.tap("Send a token")
    with scene.db.write() as tx:
        request = open_request(tx)
        take_value(tx, scene.settings, request.setting, request.label, token, request.question_id)


def test_a_private_repository_is_added_with_a_deploy_key_and_a_failure_goes_to_a_role(
    scene, phone, server
):
    Shop(server / "site").commit({"Makefile": "test:\n\t@echo no fixtures; false\n"})
    key = phone.do("/surface add git@git.test:site").splitlines()[-1]
    assert key.startswith("ssh-ed25519 ") and "site" not in phone.surfaces()
    scene.tap("I have added it")
    assert phone.work().endswith(key)
    (server / "authorized").write_text(key)
    scene.tap("I have added it")
    assert "T1: a coder is working out" in phone.work()
    assert phone.said()[-2].startswith(
        "Added site. Your tap on Merge pushes straight to main.\nFails with exit 2: make test"
    )
    assert "no fixtures" in scene.task("T1").sources

    assert "does not appear to be" in _with_key(phone, server, "/surface add git@git.test:nothing")
    assert sorted(phone.surfaces()) == ["shop", "site"]


def _with_key(phone, server, line):
    (server / "authorized").write_text(phone.do(line).splitlines()[-1])
    phone.scene.tap("I have added it")
    return phone.work()


def test_an_empty_repository_on_a_forge_is_added_with_a_token(scene, phone, gitea):
    gitea.call("POST", "/user/repos", name="empty", private=True)
    scene.say(url := f"{gitea.url}/owner/empty")
    with phone.tact() as tact:
        tact("propose", kind="surface", fields={"url": url, "first_task": "Write a home page."})
        tact("answer", task="T1", text="Tap to add it.")
    assert scene.claim("surface") is None
    scene.tap("Add it")
    assert "send a token" in phone.work()
    give_token(scene, gitea.tokens["stranger"])
    assert "does not give HQ what it needs" in phone.work()
    give_token(scene, gitea.least_token)
    assert phone.work() == (
        "Added empty. Work goes to main by pull request.\nIt was empty, so I made its first commit."
    )
    assert phone.surfaces()["empty"].is_new and scene.task("T2").title == "Write a home page."


def test_a_kept_project_is_published_only_by_a_tap_and_only_to_an_empty_repository(
    scene, phone, gitea
):
    gitea.call("POST", "/user/repos", name="used", auto_init=True, readme="Default")
    gitea.call("POST", "/user/repos", name="blog")
    phone.do("/surface new blog")
    for name, result in (("used", "is not empty"), ("blog", "now lives at")):
        assert phone.do(f"/surface publish blog {gitea.url}/owner/{name}").startswith("Push all")
        scene.tap("Publish")
        phone.work()
        assert phone.surfaces()["blog"].location == "hq://blog"
        give_token(scene, gitea.least_token)
        assert result in phone.work()
    blog = phone.surfaces()["blog"]
    assert "refs/heads/main" in subprocess.check_output(
        ["git", "ls-remote", blog.location], text=True
    )
    with scene.db.read() as tx:
        assert tx.get(Hosting, blog.id).repository == "owner/blog"
