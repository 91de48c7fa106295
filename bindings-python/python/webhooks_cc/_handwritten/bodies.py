"""Reading the body of a capture."""
