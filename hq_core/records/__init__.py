"""Small reads and writes on one subject each. Whole use cases are in `rules`."""
