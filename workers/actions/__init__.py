"""Running an action's command or query, with its secrets."""
