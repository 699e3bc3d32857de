"""rq-dashboard under /queues. Its pages and scripts are its own, and what they show is HQ's.

Its views read Redis, where a failed run is finished and a waiting task is nothing. These have the
same addresses and read Postgres. None changes anything: work is stopped on its task's page.
"""

from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from math import ceil
from typing import Any

from flask import Blueprint, Flask, abort, current_app, render_template, url_for
from redis import Redis, RedisError
from rq_dashboard import web

from hq_admin.web.frame import reading
from hq_admin.web.queue_templates import use_mended_templates
from hq_core.base.errors import Unavailable
from hq_core.model.jobs import Queue
from hq_core.records.jobs.hosts import present_hosts
from hq_core.views.queues import Entry, Status, entries_in, find_job, live_workers, queue_sizes
from hq_core.wiring.dispatch import LONGEST_GAP, last_pulse

PER_PAGE = 20
LIST = (
    f"/<any({', '.join(Queue)}):queue>/<any({', '.join(Status)}):status>"
    "/<int(min=1, max=200):per_page>/<any(asc, dsc):order>/<int(min=1, max=1000000):page>"
)

Json = dict[str, Any]
queues = Blueprint("rq_dashboard", __name__, static_folder=web.blueprint.static_folder)


def mount_queues(app: Flask, redis: Redis) -> None:
    app.config["REDIS"] = redis
    app.register_blueprint(queues, url_prefix="/queues")
    use_mended_templates(app)


@queues.get("/")
@queues.get("/0/")
@queues.get("/0/view")
@queues.get("/0/view/queues")
def queues_page() -> str:
    return _page("queues")


@queues.get("/0/view/workers")
def workers_page() -> str:
    return _page("workers")


@queues.get("/0/view/jobs")
def jobs_at_work() -> str:
    return jobs_page(Queue.INCARNATIONS, Status.STARTED, per_page=PER_PAGE, order="asc", page=1)


@queues.get(f"/0/view/jobs{LIST}")
def jobs_page(queue: str, status: str, **paging: Any) -> str:
    return _page("jobs", queues=Queue, queue={"name": queue}, registry_name=status, **paging)


@queues.get("/0/view/job/<name>")
def job_page(name: str) -> str:
    return _page("job", id=job_data(name)["id"])


@queues.get("/0/data/queues.json")
def queues_data() -> Json:
    with reading() as tx:
        sizes = queue_sizes(tx)
    return {
        "queues": [
            {"name": queue, "count": counts[Status.QUEUED]}
            | {f"{status}_job_registry_count": count for status, count in counts.items()}
            | {f"{status}_url": _list_address(queue, status) for status in Status}
            for queue, counts in sizes.items()
        ]
    }


@queues.get(f"/0/data/jobs{LIST}.json")
def jobs_data(queue: str, status: str, per_page: int, order: str, page: int) -> Json:
    with reading() as tx:
        count, skip = queue_sizes(tx)[Queue(queue)][Status(status)], (page - 1) * per_page
        most = max(0, min(per_page, count - skip))
        skip = skip if order == "asc" else max(0, count - skip - most)
        entries = entries_in(tx, Queue(queue), Status(status), most, skip)

    def link(number: int) -> Json:
        return {"number": number, "url": _list_address(queue, status, per_page, order, number)}

    last = max(1, ceil(count / per_page))
    near = {"prev_page": page - 1, "next_page": page + 1, "first_page": 1, "last_page": last}
    pagination = {name: link(number) for name, number in near.items() if 1 <= number <= last} | {
        "current_page": page,
        "num_pages": last,
        "pages_in_window": [link(n) for n in web.pagination_window(count, page, per_page, 5)],
    }
    jobs = [_as_job(entry) for entry in entries[:: 1 if order == "asc" else -1]]
    return {"name": queue, "registry_name": status, "jobs": jobs, "pagination": pagination}


@queues.get("/0/data/job/<name>.json")
def job_data(name: str) -> Json:
    with reading() as tx:
        return _as_job(find_job(tx, name) or abort(404))


@queues.get("/0/data/workers.json")
def workers_data() -> Json:
    with reading() as tx:
        workers = live_workers(tx)
    return {
        "workers": [
            {
                "name": f"{each.queue}-{each.host}-{each.pid}",
                "pid": each.pid,
                "queues": [each.queue],
                "state": "busy" if each.job else "idle",
                "current_job": _as_job(each.job) | {"job_id": each.job.name}
                if each.job
                else "idle",
            }
            for each in workers
        ]
    }


@queues.get("/0/data/warning.json")
def warning_data() -> Json:
    try:
        with reading() as tx:
            pulse = last_pulse(tx)
            if pulse is None or tx.now - pulse > LONGEST_GAP:
                return {"warning": "HQ is down: no job is started or ended. Run `hq up`."}
            if not present_hosts(tx):
                return {"warning": "No worker is running, so jobs wait. Read HQ's log."}
    except Unavailable:
        return {"warning": "Postgres is down, so HQ does nothing and this may be out of date."}
    with suppress(RedisError):
        current_app.config["REDIS"].ping()
        return {"warning": ""}
    return {"warning": "Redis is down, so no job reaches a worker."}


def _page(name: str, **values: object) -> str:
    return render_template(
        f"rq_dashboard/{name}.html",
        active_tab="jobs" if name == "job" else name,
        current_instance=0,
        poll_interval=2500,
        rq_url_prefix="/queues/",
        rq_version=version("rq"),
        rq_dashboard_version=web.rq_dashboard_version,
        **values,
    )


def _list_address(
    queue: str, status: str, per_page: int = PER_PAGE, order: str = "asc", page: int = 1
) -> str:
    return f"/queues/0/view/jobs/{queue}/{status}/{per_page}/{order}/{page}"


def _as_job(entry: Entry) -> Json:
    def time(moment: datetime | None) -> str | None:
        # The page's script takes every time as UTC, whatever zone it names.
        return moment.astimezone(UTC).isoformat(timespec="seconds") if moment else None

    own_page = url_for(".job_page", name=entry.name)
    return {
        "id": entry.name,
        "description": entry.description,
        "origin": entry.queue,
        "status": entry.status,
        "exc_info": entry.reason,
        "created_at": time(entry.created_at),
        "enqueued_at": time(entry.created_at),
        "started_at": time(entry.started_at),
        "ended_at": time(entry.ended_at),
        "url": f"/tasks/{entry.task}" if entry.task else own_page,
        "transcript": entry.run and url_for("pages.run", name=entry.run),
    }
