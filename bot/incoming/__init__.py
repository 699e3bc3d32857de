"""From Telegram's updates to Postgres."""
