"""How a command reaches Redis: the one in the settings, or else the embedded Valkey."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import SecretStr

from hq_admin.servers.valkey import Valkey
from hq_core.base.errors import Refused, Unavailable
from hq_core.base.settings import Settings


@contextmanager
def queue(settings: Settings) -> Iterator[Settings]:
    """The settings, with `redis_url` filled in."""
    if settings.redis_url:
        yield settings
        return
    with Valkey.of(settings.home).used() as url:
        yield settings.model_copy(update={"redis_url": SecretStr(url)})


def require_redis(settings: Settings) -> None:
    import redis

    url = settings.redis_url.get_secret_value()
    try:
        with redis.Redis.from_url(url, socket_timeout=5, socket_connect_timeout=5) as client:
            client.ping()
    except (ValueError, TypeError):
        # The library's own message can quote a piece of the password.
        raise Refused(
            "HQ_REDIS_URL is not a Redis URL: write it as redis://:PASSWORD@HOST:6379/0."
        ) from None
    except redis.RedisError as failure:
        raise Unavailable(
            f"Redis failed ({str(failure).rstrip('.')}): check that it runs, and HQ_REDIS_URL."
        ) from None
