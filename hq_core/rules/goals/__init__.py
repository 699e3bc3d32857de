"""A goal's life, backlog and memory, and requests between goals."""
