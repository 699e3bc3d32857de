"""Advisory lock numbers."""

WRITE_LOCK = 1
