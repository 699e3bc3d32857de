"""A repository that lives in Postgres, as two hosts and the terminal see it."""

import subprocess

import pytest
from click.testing import CliRunner

from hq_admin.commands import hq
from hq_admin.commands import surface as commands
from hq_core.base.errors import Refused
from hq_core.records.delivery.work import Work
from tests.shop import Shop
from workers.git.errors import BaseMoved
from workers.git.repository import bundled, commit_tree, init_repository, signature
from workers.sandbox.host import host
from workers.surfaces.copies import publish_project
from workers.surfaces.new_projects import start_project
from workers.workspace.mirrors import mirror_of
from workers.workspace.workshop import Workshop

TOKEN = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYzC4e"


@pytest.fixture
def blog(scene, tmp_path):
    return start_project(scene.db, scene.settings, tmp_path, "blog")


def prepared(mirror, folder, files, modules=()):
    """A bench, and work in it on the present base."""
    base = mirror.fetch()
    git = init_repository(folder, mirror.folder)
    blobs = {n: git("hash-object", "-w", "--stdin", feed=t.encode()).text for n, t in files.items()}
    rows = [f"100644 blob {blob}\t{name}\n" for name, blob in blobs.items()]
    rows += [f"160000 commit {commit}\t{name}\n" for name, commit in modules]
    tree = git("mktree", feed="".join(rows).encode()).text
    return git, bundled(git, base, commit_tree(git, tree, base, message="Work", by=signature()))


def test_of_two_hosts_that_land_on_one_base_the_second_must_combine_again(scene, blog, tmp_path):
    here = mirror_of(scene.settings, blog)
    there = mirror_of(scene.settings.model_copy(update={"home": tmp_path / "other"}), blog)
    first = prepared(here, tmp_path / "a", {"page": "a"})
    second = prepared(there, tmp_path / "b", {"page": "b"})
    here.land(*first)
    with pytest.raises(BaseMoved):
        there.land(*second)
    there.land(*prepared(there, tmp_path / "c", {"page": "c"}))
    here.land(*first)  # as after a lost reply
    assert here.read(here.fetch(), "page") == b"c"


def test_its_submodules_open_no_folder_of_the_host(scene, blog, tmp_path):
    private, mirror = Shop(tmp_path / "private"), mirror_of(scene.settings, blog)
    files = {".gitmodules": f'[submodule "x"]\npath = x\nurl = {private.path}\n'}
    mirror.land(*prepared(mirror, tmp_path / "a", files, [("x", private.git("rev-parse", "@"))]))
    base = Work.none_on(mirror.fetch())
    clone = Workshop.open(scene.db, scene.settings, tmp_path, blog, base).clone.path
    assert (clone / ".gitmodules").exists() and not (clone / "x/pay.conf").exists()


def test_a_secret_in_its_history_is_not_published(scene, blog, tmp_path):
    mirror, target = mirror_of(scene.settings, blog), tmp_path / "target"
    subprocess.run(["git", "init", "-q", "--bare", target], check=True)
    mirror.land(*prepared(mirror, tmp_path / "a", {"keys.py": f'token = "{TOKEN}"\n'}))
    mirror.land(*prepared(mirror, tmp_path / "b", {"page": "clean"}))
    with pytest.raises(Refused, match=r"secret, in keys\.py"):
        publish_project(scene.db, scene.settings, tmp_path, blog, str(target), None)
    assert not subprocess.check_output(["git", "ls-remote", target])


def test_the_terminal_starts_clones_and_publishes_it_and_adds_an_empty_folder(scene, tmp_path):
    def surface(*words):
        env = {"HQ_HOME": str(tmp_path / "home"), "HQ_DATABASE_URL": scene.db.url}
        done = CliRunner().invoke(hq, [commands.surface.name, *map(str, words)], env=env)
        host.cache_clear()
        return f"{done.output}{done.exception or ''}"

    def git(*words):
        return subprocess.run(["git", *words], cwd=tmp_path, capture_output=True, text=True)

    surface("new", "blog")
    assert "Cloned" in surface("clone", "blog", tmp_path / "mine")
    assert "hq surface publish" in git("-C", "mine", "push", "origin", "@:refs/heads/x").stderr
    assert "blog.zip" in surface("archive", "blog", tmp_path)
    assert "File exists" in surface("archive", "blog", tmp_path)
    git("init", "--bare", "home.git")
    assert "now lives at" in surface("publish", "blog", tmp_path / "home.git")
    assert git("-C", "home.git", "log", "--format=%s", "main").stdout == "Start the project\n"

    git("init", "-b", "trunk", "fresh")
    (tmp_path / "fresh/draft.txt").write_text("mine")
    assert "Added fresh, on the branch trunk." in surface("add", "fresh", tmp_path / "fresh")
    assert git("-C", "fresh", "status", "--short").stdout == "?? draft.txt\n"
