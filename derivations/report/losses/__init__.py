"""The results of `loss`: as a summary, a derivation, a comparison, JSON and plots."""
