"""The calibration theory of any loss, from its formula.

Each question is reduced, by a criterion that its module states, to claims in the one variable u on the
smooth pieces of the loss. Estimates and SymPy propose the answers, and the kernel proves the claims.
`findings` and `catalogue` are plain data, and import nothing heavy.
"""
