"""Adding MCP servers from the terminal, and signing in to them."""
