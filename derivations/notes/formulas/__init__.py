"""LaTeX formulas of lecture notes, read into a tree that leaves open what only the context can tell."""
