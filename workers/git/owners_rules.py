"""What the owner's own git is set to do with a surface's files."""

from contextlib import suppress
from pathlib import Path

from workers.base.git_command import ANY_EXIT, Git, as_text
from workers.git.mirror import Mirror
from workers.git.refs import shared_folder


def ignore_rules(mirror: Mirror) -> bytes:
    """The owner's global ignore rules, and then those of their own checkout."""
    return global_ignore_rules(mirror.owners_git()) + b"\n" + _info(mirror, "exclude")


def global_ignore_rules(git: Git) -> bytes:
    # git for another user's repository runs without this process's XDG_CONFIG_HOME.
    configs = not git.launcher and git.env and git.env.get("XDG_CONFIG_HOME")
    usual = f"--default={configs or '~/.config'}/git/ignore"
    return _content(
        git.folder / git("config", "--path", usual, "core.excludesFile", ok=ANY_EXIT).text
    )


def attribute_rules(mirror: Mirror) -> bytes:
    return _info(mirror, "attributes")


def required_filters(mirror: Mirror) -> set[str]:
    asked = ("config", "-z", "--type=bool", "--get-regexp", r"^filter\..*\.required$")
    settings = (
        as_text(row).partition("\n") for row in mirror.owners_git()(*asked, ok=(0, 1)).records
    )
    return {
        key.removeprefix("filter.").removesuffix(".required")
        for key, value in {key: value for key, _, value in settings}.items()
        if value == "true"
    }


def _info(mirror: Mirror, name: str) -> bytes:
    path = mirror.location.path
    return _content(shared_folder(path) / "info" / name) if path else b""


def _content(file: Path) -> bytes:
    with suppress(OSError):  # git passes over such a file too
        return file.read_bytes()
    return b""
