"""Trials of the product on generated claims and on damaged input. `docs/trust.md` has the commands."""
