"""Who may spend, and what happens when money runs out or a provider fails."""
