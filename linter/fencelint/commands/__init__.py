"""What a command line can do."""
