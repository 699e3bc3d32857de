"""MCP servers: how each is reached, its tools, and who may call them."""
