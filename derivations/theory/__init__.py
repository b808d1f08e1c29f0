"""The mathematics, a topic a file. `catalogue` lists the topics.

`writing` is what proofs are written with, and `procedures` derives pieces and constants from a formula.
"""
