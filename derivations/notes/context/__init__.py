"""What the text says about each formula: its role, and the definitions and hypotheses in scope."""
