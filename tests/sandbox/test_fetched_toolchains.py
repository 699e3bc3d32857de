import os
import time

import pytest

from hq_core.base.errors import Unavailable
from workers.base import programs
from workers.network.reach import Reach
from workers.sandbox import toolchain_store
from workers.sandbox.toolchain_supply import host_versions, supply


def test_a_version_that_the_host_lacks_is_fetched_once_and_is_read_only(site, monkeypatch):
    recipe = {"toolchains": ["make 4.2"], "checks": ["make -v", "touch $(command -v make)"]}
    version, write = site(**recipe).run_checks(Reach())
    assert "GNU Make 4.2" in version.output
    assert "Read-only file system" in write.output
    monkeypatch.delattr(programs, "_ask_conda_forge")
    assert "GNU Make 4.2" in site(**recipe).run_checks(Reach())[0].output


def test_an_unknown_version_is_named():
    with pytest.raises(Unavailable, match="nor conda-forge has make 99"):
        supply(["make 99"])


def test_what_the_host_has_is_not_fetched(monkeypatch):
    monkeypatch.delattr(toolchain_store, "fetch")
    version = host_versions(["python"])["python"]
    assert supply([f"python {version}"]).folders == []


def test_only_toolchains_that_lay_unused_are_pruned(tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "programs_folder", lambda: tmp_path)
    long_ago = time.time() - 40 * 86400
    for group in ("toolchain-go-1.20.1", "toolchain-go-1.21.1", "valkey"):
        (tmp_path / group).mkdir()
        (tmp_path / group / programs.WHOLE).touch()
        os.utime(tmp_path / group / programs.WHOLE, (long_ago, long_ago))
    toolchain_store.fetch("go", "1.21.1")
    supply([])
    assert {path.name for path in tmp_path.glob("[!.]*")} == {"toolchain-go-1.21.1", "valkey"}


def test_maven_and_gradle_get_the_proxy_beside_the_owners_options(site):
    shown = site(env={"MAVEN_OPTS": "-Xmx1g"}).run(
        ["echo $MAVEN_OPTS", "echo $GRADLE_OPTS"], Reach(frozenset({"a.test"}))
    )
    assert all("-Dhttps.proxyPort=7800" in outcome.output for outcome in shown)
    assert shown[0].output.endswith(" -Xmx1g\n")
