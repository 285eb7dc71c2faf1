"""How MCP servers are launched and reached."""
