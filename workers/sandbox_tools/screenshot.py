"""Has a sandbox's browser take a picture. The browser reaches what that sandbox reaches."""

import asyncio
from typing import Any

from workers.base.programs import program
from workers.base.tool import Reply
from workers.sandbox.host import host
from workers.sandbox_tools.shell import Shell


async def take_screenshot(shell: Shell, wanted: dict[str, Any]) -> Reply:
    launch = await asyncio.to_thread(_programs)
    return await shell.call("screenshot", {"launch": launch, "wanted": wanted})


def _programs() -> list[str]:
    """Playwright's Python, the kind of browser, and the browser. The first use downloads them."""
    chromium = host().chromium
    browser = ("chromium", chromium) if chromium else ("firefox", program("firefox", "firefox"))
    return [str(each) for each in (program("playwright", "python"), *browser)]
