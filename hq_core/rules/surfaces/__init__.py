"""Adding, starting, publishing and repairing surfaces from the chat."""
