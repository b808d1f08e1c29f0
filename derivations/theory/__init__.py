"""The mathematics, a topic a file."""
