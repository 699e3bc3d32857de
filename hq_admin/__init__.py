"""The `hq` command and the dashboard."""
