"""One request, whose redirect is handed back to be judged, and what its answer says as text."""

import base64
import os
import re
import signal
import ssl

import httpx

from hq_core.base.errors import Refused
from hq_core.base.limits import KIB, MIB, WEB_FILE_BYTES, WEB_HTML_BYTES

HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; HQ)",
    "Accept": "text/markdown, text/html;q=0.9, */*;q=0.8",
    "Accept-Encoding": "gzip",  # the others can grow a small piece without bound
}
HTML = ("text/html", "application/xhtml+xml")
LOOKS_LIKE_HTML = re.compile(rb"\s*<(!doctype html|html)", re.I)


def download(url: str, seconds: float) -> dict[str, str]:
    trusted = ssl.create_default_context()
    client = httpx.Client(proxy=os.environ["HTTPS_PROXY"], verify=trusted, trust_env=False)

    def give_up(*_: object) -> None:
        raise Refused(f"{url} did not finish answering in {seconds:g} s.")

    # A server that drips its answer never trips a time-out between two reads.
    signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        with client.stream("GET", url, headers=HEADERS, timeout=None) as response:
            if response.has_redirect_location:
                return {"redirect": str(response.url.join(response.headers["Location"]))}
            if not response.is_success:
                raise Refused(f"{url} answered {response.status_code} {response.reason_phrase}")
            kind = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
            content = _body(response, WEB_HTML_BYTES if kind in HTML else WEB_FILE_BYTES)
    except httpx.HTTPError as failure:
        raise Refused(f"{url} could not be fetched ({failure}).") from None
    signal.setitimer(signal.ITIMER_REAL, 0)
    return _read(url, content, kind, response.charset_encoding)


def _body(response: httpx.Response, most: int) -> bytes:
    too_large = Refused(f"{response.url} is over {most // MIB} MiB, so it is not read.")
    if int(response.headers.get("Content-Length", 0)) > most:
        raise too_large
    content = bytearray()
    for piece in response.iter_bytes():
        if len(content) + len(piece) > most:
            raise too_large
        content += piece
    return bytes(content)


def _read(url: str, content: bytes, kind: str, charset: str | None) -> dict[str, str]:
    from workers.web.inside import to_text

    if content[:KIB].lstrip().startswith(b"%PDF-"):
        return {"text": to_text.of_pdf(content), "file": base64.b64encode(content).decode()}
    if kind in HTML or (not kind and LOOKS_LIKE_HTML.match(content)):
        return {"text": to_text.of_html(content, charset, url)}
    if b"\0" in content[: 8 * KIB] and "utf-16" not in (charset or "").lower():
        return {"file": base64.b64encode(content).decode()}
    return {"text": to_text.decoded(content, charset, is_html=False)}
