"""Trials of whether the verdicts can be trusted. `docs/trust.md` has the commands."""
