"""A repository's address as people paste it into the chat, where no path is allowed."""

import re

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.records.chat.language import phrase

_HOST = r"\w[\w.-]*"
_PATH = r"[\w~][\w.~%+/-]*"
_WEB = rf"https?://(?:\w[\w.-]{{0,28}}@)?{_HOST}(?::\d{{1,5}})?/{_PATH}"
_SSH = rf"ssh://(?:{_HOST}@)?{_HOST}(?::\d{{1,5}})?/{_PATH}|{_HOST}@{_HOST}:/?{_PATH}"
_GIT = rf"git://{_HOST}(?::\d{{1,5}})?/{_PATH}"
_WITH_SECRET = re.compile(r"\w+://([^/@]*:[^/@]+|[^/@]{30,})@")
# A page of the repository, such as a file or the list of its issues, stands for the repository.
_PAGE = re.compile(r"(https://(?:github\.com|codeberg\.org)/[^/]+/[^/]+|https://.+?(?=/-/))/.*")
LONGEST = 500


def chat_address(tx: Tx, typed: str) -> str:
    address = typed.strip().strip("<>`\"'«»")
    if _WITH_SECRET.match(address):
        raise Refused(phrase(tx, "surface-address-has-secret"))
    address = re.split(r"[?#]", address)[0].rstrip("/.,")
    if re.match(r"\w[\w-]*(\.[\w-]+)+/[^/]+/.", address):
        address = f"https://{address}"
    address = re.sub(r"(?i)^(https?://)(?:www\.(?=github\.com/))?", lambda m: m[1].lower(), address)
    if len(address) > LONGEST or not re.fullmatch(f"{_WEB}|{_SSH}|{_GIT}", address, re.ASCII):
        is_path = address.lower().startswith(("/", "~", ".", "file:"))
        raise Refused(phrase(tx, "surface-address-is-path" if is_path else "surface-bad-address"))
    page = _PAGE.fullmatch(address)
    return page[1] if page else address


def is_ssh(location: str) -> bool:
    return bool(re.fullmatch(_SSH, location))


def over_ssh(location: str) -> str:
    """The usual SSH address of a repository that has this web address."""
    return re.sub(r"^https?://(?:[^/@]+@)?([^/:]+)(?::\d+)?/", r"git@\1:", location)


def name_in(location: str) -> str:
    return re.split("[/:]", location)[-1].removesuffix(".git").lstrip(".~-")[:60]


def deploy_key_name(location: str) -> str:
    """Its name in the vault."""
    return f"deploy key for {location}"
