"""The generalisation bounds as numbers, for one score on one sample."""
