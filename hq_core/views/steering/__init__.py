"""Reports on how runs were steered."""
