"""The dashboard's pages, all behind one guard."""

from collections.abc import Callable
from functools import cache

from flask import Flask
from redis import Redis

from hq_admin.tasks.diffs import Diffs
from hq_admin.web import mini_app
from hq_admin.web.acts import acts
from hq_admin.web.formats import FILTERS
from hq_admin.web.guard import guard, plain
from hq_admin.web.missing import missing
from hq_admin.web.pages import pages
from hq_admin.web.queues import mount_queues
from hq_admin.web.task_page import review
from hq_core.base.errors import HQError, Refused
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.views.review.review import FILTERS as REVIEW_FILTERS


def create_app(settings: Settings, db: Callable[[], Database], password: str) -> Flask:
    """`db` is called by each page that needs it, so the queues' pages can say that it is down."""
    app = Flask(__name__)
    app.config.update(DATABASE=db, DIFFS=cache(lambda: Diffs(db(), settings)))
    app.config.update(SETTINGS=settings, PASSWORD=password)
    app.jinja_env.filters.update(FILTERS | REVIEW_FILTERS)
    guard(app, password, settings.public_url, mini_app.admit)
    mount_queues(app, Redis.from_url(settings.redis_url.get_secret_value(), socket_timeout=5))
    for blueprint in (pages, review, acts):
        app.register_blueprint(blueprint)
    if settings.public_url:
        app.register_blueprint(mini_app.entrance)
    app.register_error_handler(404, missing)
    app.register_error_handler(Refused, missing)
    app.register_error_handler(HQError, lambda failure: plain(str(failure), 503))
    return app
