"""Lecture notes as steps, each with the definitions and hypotheses in scope."""
