"""Files, keys and rules that do not work as written."""
