"""Finding a goal, and reading its dates."""
