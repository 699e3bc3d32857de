"""Import, export, and putting things right after a restore."""
