"""Hooks that cannot block, or that do harm."""
