"""A task's clone and its sandbox, put together."""
