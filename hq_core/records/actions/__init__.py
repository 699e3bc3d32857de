"""What an action is, and which ones exist."""
