"""Rules written in prose, and whether anything enforces them."""
