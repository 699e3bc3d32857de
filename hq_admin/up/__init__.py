"""`hq up`: starting HQ's processes and keeping them running."""
