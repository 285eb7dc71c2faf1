"""Where an agent can connect."""
