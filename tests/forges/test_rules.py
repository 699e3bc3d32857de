import subprocess

import pytest

from hq_core.rules.forges.description import without_quotations
from workers.base.forge_tokens import git_access, save_token, token_for
from workers.base.git_address import Address, address_of, without_token
from workers.git.branches import CI_PATH
from workers.git.location import Location

GITHUB = Address("https://github.com", "acme/shop.js")
TOKEN = "t" * 40


@pytest.mark.parametrize(
    ("location", "address"),
    [
        ("https://GitHub.com/acme/shop.js/", GITHUB),
        ("git@github.com:acme/shop.js.git", GITHUB),
        ("ssh://git@ssh.github.com:443/acme/shop.js.git", GITHUB),
        ("ssh://git@code.test:2222/a/b.git", Address("https://code.test", "a/b")),
        ("http://me@code.test:3000/git/a/b.git", Address("http://code.test:3000/git", "a/b")),
        ("https://code.test/shop.git", Address("https://code.test", "")),
        ("https://code.test/../..", Address("https://code.test", "")),
        ("/srv/acme/shop", None),
    ],
)
def test_an_address_names_its_site_and_repository(location, address):
    assert address_of(location) == address


@pytest.mark.parametrize(
    ("location", "parts"),
    [
        ("https://me:p%40ss@code.test/a/b", ("https://me@code.test/a/b", "p@ss")),
        (f"https://{TOKEN}@code.test/a/b", ("https://code.test/a/b", TOKEN)),
        ("https://me@code.test/a/b", ("https://me@code.test/a/b", "")),
        ("git@code.test:a/b", ("git@code.test:a/b", "")),
    ],
)
def test_a_token_in_an_address_is_taken_out(location, parts):
    assert without_token(location) == parts


def test_git_gives_the_token_to_its_own_host_and_stores_it_nowhere(shop, scene, tmp_path):
    settings, location = scene.settings, "https://code.test/a/b.git"
    save_token(settings, address_of(location), TOKEN)
    assert not token_for(settings, Address("https://code-test", "a/b"))
    shop.sh(f"git config --global credential.helper 'store --file {tmp_path}/stored'")
    place = Location(location, git_access(settings, location))

    def credential(action, text):
        command = ["git", "credential", action]
        return subprocess.run(
            command, input=text, env=place.env, capture_output=True, text=True
        ).stdout

    assert not credential("fill", "url=https://other.test/a/b.git\n")
    given = credential("fill", f"url={location}\n")
    assert f"password={TOKEN}" in given
    credential("approve", given)
    assert not (tmp_path / "stored").exists()


def test_only_quotations_of_the_owner_are_left_out():
    said = ["Ну почему, Вера говорит, карта опять не работает?!", "fix cards"]
    text = "Fix cards: «вера говорит: карта опять не работает», so fix cards."
    assert without_quotations(text, said) == "Fix cards: «[…]», so fix cards."
    assert without_quotations("Карта опять не работает.", said) == "Карта опять не работает."


def test_which_paths_are_ci():
    ci = [".github", ".github/workflows/a b.yml", ".gitea/actions/x/y.js", ".gitlab-ci.yml"]
    others = [".github/CODEOWNERS", "docs/.github/workflows/a.yml", ".gitignore"]
    assert [path for path in ci + others if CI_PATH.fullmatch(path)] == ci
