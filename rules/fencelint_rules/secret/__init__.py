"""Literal credentials."""
