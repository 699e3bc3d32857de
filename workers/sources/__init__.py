"""How each kind of source that is polled finds its new events."""
