"""Keeps one browser warm, and gives each request a fresh profile in it."""

import json
import os
import signal
import socket
import sys
from contextlib import closing, suppress
from typing import Any

from playwright.sync_api import Browser, BrowserContext, Playwright, ProxySettings, sync_playwright

from hq_core.base.limits import BROWSER_IDLE_TIME, SCREENSHOT_TIME
from workers.sandbox_tools.browser.visit import Visit

LOOPBACK = "localhost,*.localhost,127.0.0.1,[::1]"
# A browser calls its maker whatever its flags say. Those requests take the browser's own proxy,
# which is a closed port of the sandbox. Only a page's profile is given the real one.
NOWHERE: ProxySettings = {"server": "http://127.0.0.1:1", "bypass": LOOPBACK}
# These would ask from within a page's profile. The flag replaces Playwright's own list.
CHROMIUM_FEATURES_OFF = (
    "AutofillServerCommunication,OptimizationHints,Translate,MediaRouter,HttpsUpgrades,"
    "PaintHolding,RenderDocument"
)


def serve(kind: str, program: str) -> None:
    listener = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.chdir("/")
    listener.settimeout(BROWSER_IDLE_TIME.total_seconds())
    os.environ["PATH"] = f"{sys.prefix}/bin:{os.environ['PATH']}"
    os.environ["PLAYWRIGHT_DISABLE_FORCED_CHROMIUM_PROXIED_LOOPBACK"] = "1"
    os.environ.pop("NODE_OPTIONS", None)  # The project's are not meant for Playwright's Node.
    with sync_playwright() as playwright, listener, suppress(TimeoutError):
        browser = _launch(playwright, kind, program)
        while True:
            with listener.accept()[0] as line, line.makefile("rb") as stream:
                # The alarm ends this process, and Playwright then ends the browser.
                signal.alarm(SCREENSHOT_TIME.seconds)
                wanted = json.loads(stream.readline())
                if not browser.is_connected():
                    browser = _launch(playwright, kind, program)
                with closing(_profile(browser, wanted.pop("phone"))) as profile:
                    seen = Visit(profile.new_page()).look(**wanted)
                    with suppress(OSError):  # The call was cancelled.
                        line.sendall(json.dumps(seen).encode() + b"\n")
                signal.alarm(0)


def _launch(playwright: Playwright, kind: str, program: str) -> Browser:
    env: dict[str, Any] = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    if kind == "chromium":
        flags = ["--disable-quic", "--disable-gpu", f"--disable-features={CHROMIUM_FEATURES_OFF}"]
        return playwright.chromium.launch(
            executable_path=program, args=flags, proxy=NOWHERE, env=env
        )
    prefix = program.removesuffix("/bin/firefox")
    env |= {"LD_LIBRARY_PATH": f"{prefix}/lib", "FONTCONFIG_PATH": f"{prefix}/etc/fonts"}
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=program, proxy=NOWHERE, env=env
    )


def _profile(browser: Browser, phone: bool) -> BrowserContext:
    proxy = os.environ.get("HTTPS_PROXY")
    as_phone = phone and browser.browser_type.name == "chromium"  # Firefox can only be narrow.
    return browser.new_context(
        viewport={"width": 390, "height": 844} if phone else {"width": 1280, "height": 800},
        is_mobile=as_phone,
        has_touch=as_phone,
        proxy={"server": proxy, "bypass": LOOPBACK} if proxy else None,
    )
