"""Which skills are installed."""
