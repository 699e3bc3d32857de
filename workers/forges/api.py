"""A forge's REST API: conditional requests, pages, and errors that never show the token."""

import functools
import hashlib
import json
import os
import re
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import httpx

from hq_core.base.errors import Refused, Unavailable
from hq_core.base.plain_text import one_line

TIMEOUT_SECONDS = 30
CACHE_SECONDS = 24 * 3600
LONGEST_PAUSE_SECONDS = 3600


class NotYet(Unavailable):
    """Nothing has failed, and it is worth asking again after `seconds`."""

    def __init__(self, sentence: str, seconds: float) -> None:
        super().__init__(sentence)
        self.seconds = seconds


class Throttled(NotYet):
    """The rate limit is used up."""


class Declined(Refused):
    def __init__(self, host: str, status: int, said: str) -> None:
        super().__init__(f"{host} refused (HTTP {status}: {said}): settle that there.")
        self.status, self.said = status, said


@functools.cache
def ssl_context() -> ssl.SSLContext:
    """The host's own certificates, as git uses: a company's forge often has a private one."""
    return ssl.create_default_context()


class Api:
    """Replies that have an ETag are kept in `cache`, as GitHub does not count a 304."""

    def __init__(self, url: str, token: str, page: tuple[str, int], cache: Path | None) -> None:
        if not re.fullmatch("[!-~]*", token):
            raise Refused("The token holds a space or a letter that no token has: copy it again.")
        self._token, self._page, self._cache = token, page, cache
        headers = {"accept": "application/json", "user-agent": "hq"}
        if token:
            headers["authorization"] = f"Bearer {token}"
        # httpx drops the token when a redirect leaves the host.
        self._client = httpx.Client(
            base_url=url,
            headers=headers,
            timeout=TIMEOUT_SECONDS,
            follow_redirects=True,
            verify=ssl_context(),
        )
        self.host = self._client.base_url.host

    def close(self) -> None:
        self._client.close()
        for file in self._cache.glob("*") if self._cache else ():
            with suppress(FileNotFoundError):
                if file.stat().st_mtime < time.time() - CACHE_SECONDS:
                    file.unlink()

    def get(self, path: str, **query: str | int) -> Any:
        return self._get(path, query)["body"]

    def find(self, path: str) -> Any:
        """None if there is no such thing."""
        try:
            return self.get(path)
        except Declined as declined:
            if declined.status == 404:
                return None
            raise

    def pages(self, path: str, inside: str = "", **query: str | int) -> list[Any]:
        """Every item of a list, which may be the field `inside` of each reply."""
        size_name, size = self._page
        items: list[Any] = []
        for page in count(1):
            reply = self._get(path, {**query, size_name: size, "page": page})
            found = (reply["body"].get(inside) if inside else reply["body"]) or []
            items += found
            # A full page that has not changed cannot tell that another now follows it.
            more = len(items) < int(reply["total"]) if reply["total"] else len(found) == size
            if not (found and (more or reply["next"])):
                break
        return items

    def send(self, method: str, path: str, **body: object) -> Any:
        with self._network_errors():
            reply = self._checked(self._client.request(method, path, json=body))
            if reply.request.method != method:
                raise Refused(
                    f"The repository has moved on {self.host}: add it by its new address."
                )
            return reply.json() if reply.content else None

    def tail(self, path: str, most_bytes: int) -> str:
        end = b""
        with self._network_errors(), self._client.stream("GET", path) as reply:
            for chunk in self._checked(reply).iter_bytes():
                end = (end + chunk)[-most_bytes:]
        return end.decode("utf-8-sig", errors="replace")

    def download(self, url: str, most_bytes: int) -> tuple[bytes, str]:
        """A file of the forge's own site, and its media type."""
        content, any_type = bytearray(), {"accept": "*/*"}
        with self._network_errors(), self._client.stream("GET", url, headers=any_type) as reply:
            for chunk in self._checked(reply).iter_bytes():
                content += chunk
                if len(content) > most_bytes:
                    raise Refused("The file is too large.")
        return bytes(content), reply.headers.get("content-type", "").partition(";")[0]

    def _get(self, path: str, query: dict[str, str | int]) -> dict[str, Any]:
        request = self._client.build_request("GET", path, params=query)
        name = hashlib.sha256(str(request.url).encode()).hexdigest()
        file = self._cache and self._cache / name
        kept: dict[str, Any] = {}
        with suppress(FileNotFoundError, ValueError):
            kept = json.loads(file.read_bytes()) if file else {}
        if kept:
            request.headers["if-none-match"] = kept["etag"]
        with self._network_errors():
            reply = self._client.send(request)
            if reply.status_code == 304:
                return kept
            kept = {
                "body": self._checked(reply).json(),
                "etag": reply.headers.get("etag"),
                "total": reply.headers.get("x-total-count"),
                "next": "next" in reply.links,
            }
        if file and kept["etag"]:
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            aside = file.with_suffix(f".{os.getpid()}")
            aside.write_text(json.dumps(kept))
            aside.replace(file)
        return kept

    def _checked(self, reply: httpx.Response) -> httpx.Response:
        if reply.is_success:
            return reply
        status, said = reply.status_code, self._error_message(reply)
        if status == 429 or (status == 403 and _is_limit(reply, said)):
            raise Throttled(f"{self.host} asks HQ to slow down: try again later.", _pause(reply))
        if status >= 500:
            raise Unavailable(f"{self.host} failed (HTTP {status}: {said}): try again later.")
        if status == 401:
            raise Refused(
                f"{self.host} does not accept the token: make a new one, and give it to "
                "`hq surface add` or `hq surface token`."
            )
        raise Declined(self.host, status, said)

    def _error_message(self, reply: httpx.Response) -> str:
        reply.read()
        said = reply.reason_phrase
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            body = reply.json()
            said = body["message"] or said
            said = "; ".join([said, *(each["message"] for each in body.get("errors") or ())])
        return one_line(said.replace(self._token, "***") if self._token else said, 300)

    @contextmanager
    def _network_errors(self) -> Iterator[None]:
        try:
            yield
        except (httpx.HTTPError, json.JSONDecodeError) as failure:
            cause = one_line(str(failure)) or type(failure).__name__
            raise Unavailable(f"No answer from {self.host} ({cause}): check the network.") from None


def _is_limit(reply: httpx.Response, said: str) -> bool:
    spent = reply.headers.get("x-ratelimit-remaining") == "0"
    return spent or "retry-after" in reply.headers or "rate limit" in said.lower()


def _pause(reply: httpx.Response) -> float:
    seconds = 60.0
    with suppress(KeyError, ValueError):
        if "retry-after" in reply.headers:
            seconds = float(reply.headers["retry-after"])
        elif reply.headers["x-ratelimit-remaining"] == "0":
            seconds = float(reply.headers["x-ratelimit-reset"]) - time.time()
    return min(max(seconds, 1), LONGEST_PAUSE_SECONDS)
