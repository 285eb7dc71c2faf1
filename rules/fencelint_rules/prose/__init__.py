"""Written rules that nothing enforces."""
