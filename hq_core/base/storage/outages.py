"""The one test of whether a failure is Postgres being away, which a later try may outlast."""

from sqlalchemy.exc import DBAPIError, InterfaceError, InternalError, OperationalError

# The class of SQLSTATE for a value or a statement that is past one of Postgres' own limits.
PAST_A_LIMIT = "54"


def is_past_a_limit(failure: BaseException) -> bool:
    cause = failure.orig if isinstance(failure, DBAPIError) else None
    return str(getattr(cause, "sqlstate", "")).startswith(PAST_A_LIMIT)


def is_outage(failure: BaseException) -> bool:
    """An error from one of Postgres' limits is no outage, as no later try would succeed."""
    is_servers = isinstance(failure, OperationalError | InterfaceError | InternalError)
    return is_servers and not is_past_a_limit(failure)
