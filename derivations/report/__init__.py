"""Results as text for the terminal, as LaTeX and as JSON."""
