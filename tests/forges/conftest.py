import itertools
from contextlib import closing

import pytest

from tests.forges.gitea import Gitea, OnGitea
from tests.forges.on_github import OnGitHub
from tests.forges.rig import HostedRig, put_on
from tests.git.conftest import shop
from tests.standins.github import GitHub
from workers.jobs import publish

__all__ = ["shop"]

_numbers = itertools.count()


@pytest.fixture(scope="session")
def gitea(tmp_path_factory):
    with closing(Gitea(tmp_path_factory.mktemp("gitea"))) as made:
        yield made


@pytest.fixture
def github(tmp_path_factory):
    with closing(GitHub(tmp_path_factory.mktemp("github"))) as made:
        yield made
    assert not made.faults, made.faults[0]


@pytest.fixture(params=["gitea", "github"])
def forge(request, shop):
    """The shop on a forge, where its default branch is `trunk`."""
    people = OnGitea if request.param == "gitea" else OnGitHub
    made = people(request.getfixturevalue(request.param), f"shop-{next(_numbers)}", "trunk")
    put_on(made, shop)
    return made


@pytest.fixture
def rig(scene, shop, forge, monkeypatch):
    # The scanner takes a second to start, and has tests of its own.
    monkeypatch.setattr(publish, "find_secrets", lambda *_: [])
    return HostedRig(scene, forge)
