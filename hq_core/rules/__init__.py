"""Use cases, each inside one transaction. `pyproject.toml` has the order of the subjects."""
