"""From the outbox to the chat."""
