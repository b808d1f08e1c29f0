"""Cross-checks of claims in the whole language, on small instances that meet their hypotheses.

`statement` takes the claim apart and `plan` reads off how to build each unknown. An `instance` is drawn by
that plan, `solver` moves it onto the remaining hypotheses, and `sampled` evaluates everything afresh there.
"""
