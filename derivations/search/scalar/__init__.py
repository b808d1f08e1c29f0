"""Strategies for claims about real and integer variables, a method a file."""
