"""Strategies that propose proofs and counterexamples. Nothing here is trusted: the kernel checks it all."""
