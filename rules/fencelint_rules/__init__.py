"""The built-in rules: `FAMILY/name.py`, with its page `name.md` beside it."""
