"""Proved lemmas and the kernel's axioms, as data that the search finds by what it speaks of."""

from derivations.library.lemma import Lemma
from derivations.library.store import lemma, lemmas, titled

__all__ = ["Lemma", "lemma", "lemmas", "titled"]
