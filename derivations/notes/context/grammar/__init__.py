"""The grammar of the prose around formulas: a sentence becomes declarations and hypotheses, or is unread.

It knows nothing of formulas but their `Shape`, and nothing of scopes. Whatever it does not list is left over,
and a sentence with a word left over lays nothing down.
"""

from derivations.notes.context.grammar.lexicon import Phrase
from derivations.notes.context.grammar.model import Declaration, Reading, Shape, Supposition
from derivations.notes.context.grammar.parser import read

__all__ = ["Declaration", "Phrase", "Reading", "Shape", "Supposition", "read"]
