"""The verbs: each runs the work, has `numeric` cross-check it, and returns results that display."""
