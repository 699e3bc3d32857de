"""rq-dashboard under /queues, with what version 0.9 needs to be right about JSON jobs and safe."""

import re
from functools import partial
from types import SimpleNamespace

import rq
from flask import Flask, Response, redirect, request
from jinja2 import ChoiceLoader, FunctionLoader
from redis import Redis, RedisError
from rq.exceptions import InvalidJobOperation, NoSuchJobError
from rq.job import Job
from rq.serializers import JSONSerializer
from rq_dashboard import web

from hq_admin.web.guard import plain

JOBS_TAB = "/queues/0/view/jobs"


def mount_queues(app: Flask, redis: Redis) -> None:
    # Some of rq-dashboard's calls name no serializer, and so would unpickle what is in Redis.
    web.config.serializer = JSONSerializer
    web.Worker = SimpleNamespace(all=partial(rq.Worker.all, serializer=JSONSerializer))
    web.Job = SimpleNamespace(fetch=partial(Job.fetch, serializer=JSONSerializer))
    web.requeue_job = partial(rq.requeue_job, serializer=JSONSerializer)
    # rq-dashboard prints its URL and reconnects on every page, so it gets a name and a client.
    web.from_url = lambda *_, **__: (None, redis)
    app.config["RQ_DASHBOARD_REDIS_URL"] = "HQ"
    web.setup_rq_connection(app)
    app.register_blueprint(web.blueprint, url_prefix="/queues")

    def template(name: str) -> str | None:
        if not name.startswith("rq_dashboard/"):
            return None
        return _mended(web.blueprint.jinja_loader.get_source(app.jinja_env, name)[0])

    app.jinja_env.loader = ChoiceLoader(
        [FunctionLoader(template), app.create_global_jinja_loader()]
    )

    @app.before_request
    def change_nothing_on_get() -> Response | None:
        if request.endpoint == "rq_dashboard.requeue_all" and request.method != "POST":
            return plain("Use the Requeue All button.", 405)
        return None

    # rq-dashboard's Jobs tab opens a queue named `default`, which HQ does not have.
    at_work = "/queues/0/view/jobs/incarnations/started/8/asc/1"
    app.before_request(lambda: redirect(at_work) if request.path == JOBS_TAB else None)

    app.register_error_handler(NoSuchJobError, lambda _: plain("That job is gone.", 404))
    app.register_error_handler(InvalidJobOperation, lambda _: plain("That job did not fail.", 409))
    app.register_error_handler(RedisError, lambda _: plain("Redis is down. Try again soon.", 503))


def _mended(source: str) -> str:
    # `<%=` inserts markup, and a job's error can quote the owner's or an agent's words.
    source = re.sub(r"<%=(?! \$\('<div/>'\)\.text)", "<%-", source)
    source = source.replace("d.current_job.call_string", "d.current_job.description")
    return source.replace("url_for('static'", "url_for('rq_dashboard.static'")
