"""Proofs and counterexamples for claims with sums, extrema, means over signs, vectors and quantifiers.

`solver` tries the strategies in `sums`, `estimates`, `signs`, `expansion`, `extrema`, `equations` and
`jensen`, with the instances of universal hypotheses that `instances` finds and the lemmas of `library`.
"""
