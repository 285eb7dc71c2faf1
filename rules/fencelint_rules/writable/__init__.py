"""Configuration, guards and scripts that an agent can change unprompted."""
