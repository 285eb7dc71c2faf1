"""What changed since a revision."""
