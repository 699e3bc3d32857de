"""What people and agents are shown. Nothing here decides what becomes of a task."""
