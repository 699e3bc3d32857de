import os

import pytest

from hq_core.base.errors import Refused
from tests.git.shop import COMMIT, FIX
from workers.git.errors import BaseMoved
from workers.git.location import inspect
from workers.git.mirror import Mirror


@pytest.fixture
def remote(shop):
    """A bare repository behind an ssh address. The stand-in for ssh runs the command here."""
    shop.sh("git clone -q --bare . ../remote.git")
    ssh = {"GIT_SSH_COMMAND": "sh -c 'eval \"$2\"' ssh", "GIT_SSH_VARIANT": "simple"}
    address, branch = inspect(f"git@localhost:{shop.root}/remote.git", ssh)
    shop.mirror = Mirror(shop.root / "other", address, branch, ssh)
    return shop.root / "remote.git"


def test_a_large_binary_lands_on_a_remote(shop, remote):
    clone = shop.clone()
    (clone.path / "фото 1.raw").write_bytes(os.urandom(5_000_000))
    shop.land(clone.snapshot("Photo"))
    assert shop.sh(f"git -C '{remote}' cat-file -s 'main:фото 1.raw'") == "5000000"


def test_a_remote_that_was_rewound_is_not_pushed_over(shop, remote):
    first = shop.head()
    shop.sh(f"touch a; {COMMIT}; git push -q '{remote}' main")
    with shop.bench(shop.work(FIX)) as bench:
        combined = bench.combine(shop.head(), "Fix")
        shop.sh(f"git -C '{remote}' update-ref refs/heads/main {first}")
        with pytest.raises(BaseMoved):
            bench.land(combined)
    assert shop.mirror.fetch() == first


def test_a_remotes_rejection_is_told(shop, remote):
    (remote / "hooks/update").write_text("#!/bin/sh\necho Protected branch; exit 1\n")
    (remote / "hooks/update").chmod(0o755)
    with pytest.raises(Refused, match="Protected branch"):
        shop.land(shop.work())
