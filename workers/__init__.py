"""Whatever takes time or leaves Postgres: agents, sandboxes, git, forges and models."""
