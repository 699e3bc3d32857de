"""Talking to MCP servers. Only `client` and what it imports load the SDK."""
