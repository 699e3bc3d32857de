"""rq-dashboard agrees with HQ."""

import os
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from hq_core.model.jobs import JobKind
from hq_core.records.jobs.endings import DIED, STOPPED, Cause, Ending
from hq_core.records.jobs.hosts import register_host
from hq_core.rules.team.incarnations import end_incarnation
from tests.board.conftest import ADMIN, app_of
from tests.board.test_pages import get

MARKUP = "<img src=x onerror=alert(1)>"


def listed(scene, queue, status, paging="20/asc/1"):
    jobs = get(scene, f"/queues/0/data/jobs/{queue}/{status}/{paging}.json").json["jobs"]
    return [job["id"] for job in jobs]


def end(scene, run, ending):
    with scene.db.write() as tx:
        end_incarnation(tx, run.id, ending)


def test_the_pages_show_what_waits_works_and_failed_and_have_no_buttons(site, scene):
    scene.slots, scene.now = 1, datetime.now(UTC) - timedelta(minutes=10, seconds=5)
    end(scene, scene.start(scene.specify()), Ending(Cause.FAILED, MARKUP))
    scene.start(scene.specify())
    scene.specify(title=MARKUP), scene.specify()
    with scene.db.write() as tx:
        register_host(tx, "here", 1, workers=[("incarnations", os.getpid()), ("tacts", 7)])
    for size in ("phone", "desktop"):
        with site.reader(scene, size, timezone_id="Asia/Tokyo") as page:
            errors = []
            page.on("pageerror", errors.append)
            page.goto("/queues/")
            row = page.locator("tr", has_text="incarnations")
            expect(row.locator("td")).to_have_text(["incarnations", "3", "1", "0", "1", "0"])
            assert page.evaluate("document.body.scrollWidth") == page.viewport_size["width"]
            row.get_by_role("link", name="3").click()
            expect(page.locator(".job_id")).to_have_text(["T1", "T3", "T4"])
            expect(page.locator("#jobs")).to_contain_text(f"{MARKUP}: waits for a free coder")
            expect(page.locator(".creation_date").first).to_contain_text("minutes ago")
            page.locator("#select-registry").select_option("failed")
            expect(page.locator(".exc_info")).to_have_text(MARKUP)
            expect(page.locator(".btn:visible, img")).to_have_count(0)
            page.get_by_role("link", name="coder-1").click()
            expect(page.locator("#job-data")).to_contain_text(MARKUP)
            expect(page.locator(".btn:visible, img")).to_have_count(0)
            page.get_by_role("link", name="Workers").click()
            expect(page.locator("#workers td:nth-child(2)")).to_have_text(["coder-2 on T2", "idle"])
            page.get_by_role("link", name="coder-2").click()
            page.get_by_role("link", name="Transcript").click()
            expect(page.locator("h1")).to_have_text("coder-2")
            page.go_back()
            expect(page.locator("#warning")).to_contain_text("Redis is down")
            page.get_by_role("link", name="← HQ").click()
            expect(page.locator("h1")).to_have_text("main")
            assert errors == []


def test_a_fresh_hq_has_its_queues_and_says_what_is_down(scene):
    def warning():
        return get(scene, "/queues/0/data/warning.json").json["warning"]

    queues = get(scene, "/queues/0/data/queues.json").json["queues"]
    assert [each["name"] for each in queues][:2] == ["tacts", "incarnations"]
    assert "HQ is down" in warning()
    scene.dispatch()
    assert "Redis is down" in warning()
    scene.now += timedelta(seconds=7)
    assert "HQ is down" in warning()


def test_jobs_are_listed_by_how_they_ended_and_then_forgotten(scene):
    scene.in_review()
    runs = [scene.start(scene.specify()) for _ in range(2)]
    end(scene, runs[0], DIED), end(scene, runs[1], STOPPED)
    ended = [listed(scene, "incarnations", each) for each in ("finished", "failed", "canceled")]
    assert ended == [["coder-1"], ["coder-2"], ["coder-3"]]
    assert listed(scene, "tacts", "queued") == ["producer-1"]
    scene.wait(minutes=6)
    assert listed(scene, "incarnations", "finished") == []
    assert listed(scene, "incarnations", "failed") == ["coder-2"]


def test_a_merge_that_waits_its_turn_is_queued_and_pages_lose_nothing(scene):
    scene.accepted(), scene.accepted(), scene.dispatch()
    scene.tap("Merge all")
    scene.claim(JobKind.MERGE)
    assert [len(listed(scene, "operations", each)) for each in ("started", "queued")] == [1, 1]
    scene.slots = 1
    for _ in range(4):
        scene.specify()
    scene.dispatch()
    pages = [listed(scene, "incarnations", "queued", f"3/dsc/{n}") for n in (1, 2, 3)]
    assert pages == [["T6", "T5", "T4"], ["coder-3"], []]


def test_an_address_that_is_not_there_or_would_change_redis_is_404(scene):
    client, own = app_of(scene).test_client(), {"Origin": "http://localhost"}
    for path in ("1/", "0/view/job/gone", "0/data/jobs/tacts/queued/0/asc/1.json", "requeue/tacts"):
        assert client.get(f"/queues/{path}", auth=ADMIN).status_code == 404, path
    for path in ("job/coder-1/delete", "job/coder-1/requeue", "queue/tacts/started/empty"):
        assert client.post(f"/queues/{path}", auth=ADMIN, headers=own).status_code == 404, path
