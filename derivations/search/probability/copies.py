"""Carrying a term over to random variables that have the same law."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from derivations.search.lemmas import formula
from derivations.search.probability.facts import Fact, almost_surely, at_outcome, cited, derived
from derivations.search.probability.hypotheses import of_kind, sources, sure_facts
from derivations.search.probability.measurability import as_function
from derivations.search.probability.scope import FAILURES, Scope, remembered
from derivations.terms import Term, apply, substitute


class Copy(NamedTuple):
    """A hypothesis `same_law`, read from one of its sides to the other."""

    stated: Fact
    old: Term
    new: Term

    @property
    def names(self) -> dict[Term, Term]:
        paired = self.old.op == self.new.op == "vector" and len(self.old.args) == len(self.new.args) == 2
        return dict(zip(self.old.args, self.new.args, strict=True)) if paired else {self.old: self.new}

    def of(self, scope: Scope, term: Term) -> Fact:
        """same_law(term, its copy), if nothing else in the term is random."""
        body, parameters = as_function(term, list(self.names))
        if body.is_random:
            raise scope.stuck(term)
        x, y = self.stated.claim.args
        if len(parameters) == 1:
            both = cited("law_of_function", self.stated, X=x, Y=y, f=formula(body, *parameters))
        else:
            values = dict(zip("XYUV", (*x.args, *y.args), strict=True))
            both = cited("law_of_pair", self.stated, f=formula(body, *parameters), **values)
        return both.stated(both.claim.args[self.old is not x])


def copies(scope: Scope, term: Term) -> Iterator[Copy]:
    for stated in of_kind(scope, "same_law", term):
        for old, new in (stated.claim.args, stated.claim.args[::-1]):
            if old is not new and sources(term) <= sources(old):
                yield Copy(stated, old, new)


@remembered
def known_of(scope: Scope, term: Term) -> list[Fact]:
    """What holds almost surely of the random quantities in a term, or of those with the same law."""
    found = sure_facts(scope, term)
    for copy in copies(scope, term):
        back = Copy(copy.stated, copy.new, copy.old)
        for fact in sure_facts(scope, copy.new):
            with suppress(*FAILURES):
                own = substitute(fact.claim, back.names)
                if all(own is not known.claim for known in found):
                    flags = [apply("ind", claim) for claim in (own, fact.claim)]
                    sure = almost_surely(derived(flags[1] > 0, fact))
                    there = cited("same_event", copy.of(scope, flags[0]), sure, X=flags[0], Y=flags[1])
                    found.append(derived(own, at_outcome(there)))
    return found
