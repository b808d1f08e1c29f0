"""Derive, prove, cross-check and typeset the mathematics of statistical learning theory."""
