"""Running a command in isolation, and preparing the clone that it runs in."""
