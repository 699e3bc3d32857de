import pytest

from hq_core.base.errors import Refused
from tests.git.shop import COMMIT, FIX
from workers.workspace.diffstat import measure_work

WRITE = "mkdir -p vault; echo private > vault/notes"


def weighed(shop, script, **more):
    return measure_work(shop.root, shop.mirror, shop.work(script), **more)[0].paths


@pytest.mark.parametrize(
    "script",
    [
        WRITE,
        f"{WRITE}; git rm -q .gitattributes",
        f"{WRITE}; {COMMIT}; git rm -qr vault; {FIX}",
    ],
)
def test_plain_text_under_an_encrypting_filter_is_refused_in_any_commit(shop, script):
    shop.sh(f"echo 'vault/** filter=git-crypt' > .gitattributes; {COMMIT}")
    with pytest.raises(Refused, match="vault/notes must pass through the git filter git-crypt"):
        weighed(shop, script)


@pytest.mark.parametrize("rules", ["vault/.gitattributes", ".git/info/attributes"])
def test_any_other_filter_counts_once_the_owner_requires_it(shop, rules):
    shop.sh(f"mkdir vault; echo 'notes filter=tidy' > {rules}; touch vault/a; {COMMIT}")
    assert weighed(shop, WRITE) == ["vault/notes"]
    shop.sh("git config filter.tidy.required yes")
    with pytest.raises(Refused, match="filter tidy"):
        weighed(shop, WRITE)


def test_filtered_files_may_be_left_deleted_or_written_by_a_person(shop):
    shop.sh(f"{WRITE}; echo 'vault/** filter=git-crypt' > .gitattributes; {COMMIT}")
    assert weighed(shop, FIX) == ["pay.conf"]
    assert weighed(shop, "rm vault/notes") == ["vault/notes"]
    work = shop.work(f"echo cipher > vault/notes; {COMMIT}; touch new")
    change, _ = measure_work(shop.root, shop.mirror, work, lambda: work.head)
    assert change.paths == ["new", "vault/notes"]
