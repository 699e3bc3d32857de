"""Runs inside the sandbox that `workers.web.errand` starts."""
