"""One look at a page: load it, take the steps, and report what it shows and what went wrong."""

import base64
import re
import socket
import time
from contextlib import suppress
from urllib.parse import urlsplit

from playwright.sync_api import ConsoleMessage, Error, Page, Request, Response

from hq_core.base.errors import Refused
from hq_core.base.limits import (
    READ_PICTURE_SIDE,
    SCREENSHOT_LOAD_TIME,
    SCREENSHOT_PICTURES,
    SCREENSHOT_PROBLEMS,
    SCREENSHOT_STEP_TIME,
)
from hq_core.base.texts import as_data

LOAD_MS, STEP_MS = SCREENSHOT_LOAD_TIME.seconds * 1000, SCREENSHOT_STEP_TIME.seconds * 1000
TALLEST = SCREENSHOT_PICTURES * READ_PICTURE_SIDE
QUIET_MS, SETTLE_SECONDS = 150, 3
LINE_CHARACTERS, OUTLINE_CHARACTERS = 400, 2000
# Firefox does not always name the cause of a failed connection.
NO_WAY_OUT = re.compile(r"PROXY|TUNNEL|navigate\): unknown error")
SIZE = "root => [root.scrollWidth, root.scrollHeight]"


class Visit:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._problems: dict[str, None] = {}
        self._pending: set[Request] = set()
        self._status = 200  # of the last page that was loaded
        page.set_default_timeout(STEP_MS)
        page.on("console", self._on_console)
        page.on("pageerror", lambda error: self._note(f"uncaught: {error.message}"))
        page.on("request", lambda request: self._pending.add(request))
        page.on("requestfinished", lambda request: self._pending.discard(request))
        page.on("requestfailed", self._on_failure)
        page.on("response", self._on_response)

    def look(
        self, url: str, whole: bool, element: str, steps: list[dict[str, str]]
    ) -> dict[str, str]:
        picture = b""
        try:
            self._load(url)
            for number, step in enumerate(steps, 1):
                self._take(number, **step)
            if self._status >= 400:
                raise Refused(f"{self._page.url} answered {self._status}.{self._outline()}")
            picture, text = self._capture(whole, element)
        except Refused as refusal:
            text = str(refusal)
        except Error as failure:
            text = f"No picture was taken: {_cause(failure)}"
        if self._problems:
            text += _as_data("errors of the page", "\n".join(self._problems))
        elif picture:
            text += " No console errors or failed requests."
        return {"text": text, "picture": base64.b64encode(picture).decode()}

    def _load(self, url: str) -> None:
        _await_own_server(url)
        try:
            self._page.goto(url, timeout=LOAD_MS, wait_until="domcontentloaded")
        except Error as failure:
            self._problems.clear()
            raise Refused(f"{url} did not load: {_cause(failure)}") from None
        self._settle()
        if self._status >= 400:
            raise Refused(f"{url} answered {self._status}.{self._outline()}")

    def _take(self, number: int, do: str, on: str, text: str) -> None:
        # A page often holds a hidden twin, such as the menu for another width.
        target = self._page.locator(on or ":focus").filter(visible=True).first
        try:
            if do == "click":
                target.click()
            elif do == "type" and target.evaluate("each => each.tagName") == "SELECT":
                target.select_option(text)
            elif do == "type":
                target.fill(text)
            elif do == "press":
                (target if on else self._page.keyboard).press(text)
            elif on or text:
                (target if on else self._page.get_by_text(text).first).wait_for()
            else:
                self._page.wait_for_timeout(1000)
        except Error as failure:
            told = f"Step {number}, {do} on {on!r}, failed: {_cause(failure)}"
            raise Refused(told + self._outline()) from None
        self._settle()

    def _settle(self) -> None:
        """Until the network is quiet. A page that polls never is, so the wait is bounded."""
        deadline, was_quiet = time.monotonic() + SETTLE_SECONDS, False
        while time.monotonic() < deadline and (self._pending or not was_quiet):
            was_quiet = not self._pending
            self._page.wait_for_timeout(QUIET_MS if was_quiet else 30)

    def _capture(self, whole: bool, element: str) -> tuple[bytes, str]:
        page = self._page
        width, height = page.locator(":root").first.evaluate(SIZE)
        text = f"{page.url[:LINE_CHARACTERS]} is {width}×{height}."
        if page.viewport_size and width > (window := page.viewport_size["width"]):
            text += f" It is wider than the window of {window}."
        if self._pending:
            text += f" Still loading: {min(each.url for each in self._pending)[:LINE_CHARACTERS]}"
        left = top = 0
        if element:
            target = page.locator(element).filter(visible=True).first
            try:
                target.scroll_into_view_if_needed()
            except Error as failure:
                raise Refused(f"No {element!r}: {_cause(failure)}{self._outline()}") from None
            left, top, width, height = target.evaluate(
                "each => (box => [box.x + scrollX, box.y + scrollY, box.width, box.height])"
                "(each.getBoundingClientRect())"
            )
        elif not whole:
            return page.screenshot(timeout=LOAD_MS, animations="disabled"), text
        if height > TALLEST:
            text += f" Only the first {TALLEST} pixels are shown: name an element for the rest."
        picture = page.screenshot(
            full_page=True,
            clip={
                "x": left,
                "y": top,
                "width": min(width, TALLEST),
                "height": min(height, TALLEST),
            },
            timeout=LOAD_MS,
            animations="disabled",
        )
        return picture, text

    def _outline(self) -> str:
        """What the page does hold, so that the next call can name the right thing."""
        with suppress(Error):
            outline = self._page.locator("body").aria_snapshot(timeout=2000)
            return _as_data("outline of the page", outline[:OUTLINE_CHARACTERS])
        return ""

    def _on_console(self, message: ConsoleMessage) -> None:
        # A failed request is noted by itself, with its address.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self._note(f"console: {message.text}")

    def _on_failure(self, request: Request) -> None:
        self._pending.discard(request)
        if "ABORTED" not in (cause := request.failure or "failed"):
            self._note(f"{request.method} {request.url}: {_explained(cause)}")

    def _on_response(self, response: Response) -> None:
        request = response.request
        if request.is_navigation_request() and request.frame == self._page.main_frame:
            self._status = response.status
        elif response.status >= 400 and not request.url.endswith("/favicon.ico"):
            self._note(f"{request.method} {request.url}: {response.status}")
        if request.resource_type == "eventsource":
            self._pending.discard(request)

    def _note(self, problem: str) -> None:
        full = len(self._problems) >= SCREENSHOT_PROBLEMS
        self._problems["(and more)" if full else " ".join(problem.split())[:LINE_CHARACTERS]] = None


def _await_own_server(url: str) -> None:
    """A server that the call before this one started may not listen yet."""
    try:
        address = urlsplit(url)
        port = address.port or (443 if address.scheme == "https" else 80)
    except ValueError as wrong:
        raise Refused(f"{url} is not an address: {wrong}.") from None
    deadline = time.monotonic() + SCREENSHOT_STEP_TIME.seconds
    while address.hostname in ("localhost", "127.0.0.1", "::1"):
        with suppress(OSError), socket.create_connection((address.hostname, port), 1):
            return
        if time.monotonic() > deadline:
            raise Refused(f"{url} did not load: nothing listens on port {port}.")
        time.sleep(0.05)


def _cause(failure: Error) -> str:
    """Playwright's log ends with what it was waiting for, or what was in the way."""
    first, *log = (line.strip(" -") for line in failure.message.strip().splitlines())
    telling = [line for line in log if re.search("intercepts|is not|did not find", line)]
    cause = " ".join([first.partition(": ")[2] or first, *telling[-1:]])
    return _explained(cause)[:LINE_CHARACTERS]


def _explained(cause: str) -> str:
    if NO_WAY_OUT.search(cause):
        return "the sandbox may not reach that host, or it is down"
    return cause


def _as_data(kind: str, text: str) -> str:
    return f'\n<data kind="{kind}">\n{as_data(text)}\n</data>'
