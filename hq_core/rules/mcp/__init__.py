"""Which MCP tools the owner has allowed, and the calls that wait for their tap."""
