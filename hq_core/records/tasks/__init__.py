"""A task's states, history, blockers and retries."""
