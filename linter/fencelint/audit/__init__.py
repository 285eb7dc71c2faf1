"""Reports on the isolation of one repository or many. Results are plain data, the same as the JSON output."""
