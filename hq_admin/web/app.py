"""The dashboard's pages, all behind one guard."""

from flask import Flask, redirect
from redis import Redis

from hq_admin.web.guard import guard
from hq_admin.web.queues import mount_queues


def create_app(redis_url: str, password: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    guard(app, password)
    mount_queues(app, Redis.from_url(redis_url, socket_timeout=5))
    app.add_url_rule("/", "home", lambda: redirect("/queues/"))
    return app
