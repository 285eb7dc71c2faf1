"""A team's own assertions."""
