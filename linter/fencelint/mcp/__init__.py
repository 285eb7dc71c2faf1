"""MCP servers, in one model for every host."""
