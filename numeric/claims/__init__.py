"""Cross-checks of arbitrary claims, given as nested tuples.

`plan` orders the variables, `sampler` draws them in floats and `floats` screens the claim. `rebuild` turns
a doubtful row into an exact point, where `exact` decides. Only that last step can disagree.
"""
