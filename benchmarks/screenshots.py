"""A screenshot of a page that is served in the sandbox, with the browser cold and warm."""

import asyncio
import tempfile
from pathlib import Path

from benchmarks.rig import median_ms
from tests.sandbox_tools.conftest import Agent
from workers.agents.tools.screenshot import Screenshot
from workers.base.programs import program
from workers.sandbox_tools.screenshot import take_screenshot

PAGE = """<!doctype html><meta name=viewport content="width=device-width">
<input id=coupon><button>Apply</button><script>
for (let n = 0; n < 100; n++) document.write(`<p>Tea number ${n}, at <b>${n * 3}</b> a pound</p>`)
</script>"""
STEPS = [{"do": "type", "on": "#coupon", "text": "TEA"}, {"do": "click", "on": "text=Apply"}]


def measure():
    program("playwright", "python")
    with tempfile.TemporaryDirectory() as folder, asyncio.Runner() as runner:
        agent = Agent(Path(folder), runner)
        agent.has({"index.html": PAGE})
        agent.bash("python3 -m http.server 8000 -b 127.0.0.1 &")

        def seconds(times, **more):
            wanted = Screenshot.parse({"url": "localhost:8000", **more}).model_dump()

            def look():
                reply = agent.wait(take_screenshot(agent.shell, wanted))
                assert reply.pictures, reply.text

            return median_ms(look, times) / 1000

        try:
            return {
                "a run's first screenshot, s": seconds(1),
                "a warm screenshot, s": seconds(9),
                "the whole page on a phone, after two steps, s": seconds(
                    5, phone=True, whole=True, steps=STEPS
                ),
            }
        finally:
            agent.wait(agent.shell.close())
