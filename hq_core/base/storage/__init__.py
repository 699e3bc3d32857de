"""Postgres: transactions, notifications, migrations, blobs, preferences and secrets."""
