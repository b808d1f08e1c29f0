"""The proofs of the library's lemmas, a topic a module.

They are run once, by `python -m derivations.theory.lemmas TOPIC`, which stores them in `library/lemmas`.
"""
