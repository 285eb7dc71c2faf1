"""Hooks, and what their commands and scripts do. Nothing is run."""
