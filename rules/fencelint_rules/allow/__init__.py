"""Entries that approve more than they seem to."""
