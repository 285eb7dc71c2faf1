"""One module for each output format. Each turns results into a string."""
