"""From the owner's message to an item for the producer."""
