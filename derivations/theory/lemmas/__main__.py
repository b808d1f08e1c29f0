"""Store the lemmas of the topics or names given, or else those whose file is missing or out of date."""

import sys
from contextlib import suppress

from derivations.library import Lemma, lemma
from derivations.library.store import save
from derivations.theory.lemmas.scripts import stated


def _is_stored(wanted: Lemma) -> bool:
    with suppress(LookupError):
        found = lemma(wanted.name)
        return (found.title, found.goal, found.triggers) == (wanted.title, wanted.goal, wanted.triggers)
    return False


for each in stated():
    named = {each.name, each.name.partition(".")[0]}.intersection(sys.argv[1:])
    if named if sys.argv[1:] else not _is_stored(each):
        print(each.name, flush=True)
        save(each)
