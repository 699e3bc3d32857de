"""The dashboard's pages, all behind one guard."""

from collections.abc import Callable
from functools import cache

from flask import Flask
from redis import Redis

from hq_admin.tasks.diffs import Diffs
from hq_admin.web.formats import FILTERS
from hq_admin.web.guard import guard, plain
from hq_admin.web.missing import missing
from hq_admin.web.pages import pages
from hq_admin.web.queues import mount_queues
from hq_core.base.errors import HQError, Refused
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database


def create_app(settings: Settings, db: Callable[[], Database], password: str) -> Flask:
    """`db` is called by each page that needs it, so the queues show while Postgres is down."""
    app = Flask(__name__)
    app.config.update(DATABASE=db, DIFFS=cache(lambda: Diffs(db(), settings)))
    app.jinja_env.filters.update(FILTERS)
    guard(app, password)
    mount_queues(app, Redis.from_url(settings.redis_url.get_secret_value(), socket_timeout=5))
    app.register_blueprint(pages)
    app.register_error_handler(404, missing)
    app.register_error_handler(Refused, missing)
    app.register_error_handler(HQError, lambda failure: plain(str(failure), 503))
    return app
