"""Literal credentials: finding them, and keeping them out of every output."""
