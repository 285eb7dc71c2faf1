"""Turning the edits that findings ask for into checked changes to files."""
