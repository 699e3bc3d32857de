"""Lists of tasks, and what each waits for."""
