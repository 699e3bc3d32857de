"""Work that arrives by itself: sources, and the events that they file."""
