"""A review of 200 Python files, each with 40 lines changed, among 100,000 tasks.

A figure is the median of five. The server's figures leave out the network, and the first of them
clears the caches each time.
"""

import logging
import statistics
from contextlib import closing

from benchmarks.board import fill, warm_ms
from benchmarks.rig import fresh_database
from hq_admin.web import task_page
from hq_core.views.review.as_file import review_as_file
from tests.board.browser import PHONE, chromium, new_page
from tests.board.changes import change_of, offer
from tests.board.conftest import ADMIN, app_of, served
from tests.scene import Scene

FILES = 200
FUNCTION = '''def price_{n}(order, rate={n}):
    """The price of line {n} of module {file}."""
    return round(order.lines[{n}].{field} * rate, 2)

'''
LOADED = "performance.getEntriesByType('navigation')[0].loadEventStart"


def modules(field: str) -> dict[str, str]:
    return {
        f"shop/part_{file}.py": "".join(
            FUNCTION.format(n=n, file=file, field=field) for n in range(20)
        )
        for file in range(FILES)
    }


def in_a_browser(scene: Scene, path: str) -> float:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with served(scene) as url, chromium() as browser:
        page, times = new_page(browser, PHONE), []
        for _ in range(6):
            page.goto("about:blank")
            page.goto(url + path)
            times.append(page.evaluate(LOADED))
        assert page.locator(".file").count() == FILES
    return statistics.median(times[1:])


def measure() -> dict[str, float]:
    with fresh_database() as (url, folder), closing(Scene(url, folder)) as scene:
        fill(scene, "months of work")
        scene.slots, name = 3, scene.specify(priority=0)
        offer(scene, change_of(folder, modules("net"), modules("gross")), name)
        client, path = app_of(scene).test_client(), f"/tasks/{name}"
        commit = client.get(path, auth=ADMIN).text.partition('data-commit="')[2][:12]

        def get(address: str) -> None:
            assert client.get(address, auth=ADMIN).status_code == 200, address

        def first_visit() -> None:
            task_page.first_lines_html.cache_clear()
            get(path)

        def as_file() -> None:
            with scene.db.read() as tx:
                assert review_as_file(tx, scene.task(name)).is_whole

        return {
            "the page, on a first visit, ms": warm_ms(first_visit),
            "the page, as it updates, ms": warm_ms(lambda: get(path)),
            "one more file's lines, ms": warm_ms(lambda: get(f"{path}/commits/{commit}/150")),
            "the page, until Chromium has loaded it, ms": in_a_browser(scene, path),
            "the file that Details sends, ms": warm_ms(as_file),
        }
