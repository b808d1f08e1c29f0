"""`Derivation`: a user's own proof, checked line by line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

from derivations.api.verify import checked, require_samples, select
from derivations.api.verify_result import VerifyResult, lemma_of
from derivations.errors import InputError
from derivations.kernel import Theorem
from derivations.report import document as doc
from derivations.report.explain import explain_theorem
from derivations.search.definedness import require_consistent, require_defined
from derivations.syntax.reader import Names
from derivations.terms import Term
from derivations.theory.writing import Entry, Lemma, StepError
from derivations.theory.writing.derivation import Chain, Steps, finish
from derivations.theory.writing.reading import Formula, Using
from numeric.settings import DEFAULT_SAMPLES

__all__ = ["Derivation", "DerivationResult", "StepError"]


@dataclass(frozen=True, repr=False)
class DerivationResult(VerifyResult):
    """A finished derivation. It prints as its proof, and a later derivation can `use` it."""

    def to_json(self) -> dict[str, Any]:
        """The keys of a record of `verify` that apply to it."""
        record = super().to_json()
        keys = ("title", "verdict", "claim", "given", "assumes", "cites", "reason", "crosscheck")
        return {key: record[key] for key in keys}

    def __repr__(self) -> str:
        return f"<DerivationResult {self.verdict}: {self.claim}>"


class Derivation(Steps):
    """A proof of a claim, of which each step is checked as it is written.

    A step that is not proved raises StepError, with a counterexample if one is found, and leaves the
    derivation as it was. `where` holds definitions, such as `"f(x) = x^2"`. The other options are those of
    `prove`. Raises InputError if the claim cannot be read or the hypotheses contradict each other.

    >>> d = Derivation("2*a*b <= a^2 + b^2")
    >>> d.chain().le("2*a*b + (a - b)^2", "adding a square").eq("a^2 + b^2").qed().verdict
    'proved'
    """

    def __init__(
        self,
        claim: Formula,
        given: Using = (),
        *,
        title: str = "",
        where: str | Iterable[str] = (),
        integer: Names = (),
        random: Names = (),
        functions: Names = (),
        vectors: Names = (),
    ) -> None:
        if not isinstance(title, str):
            raise InputError(f"the title must be text, not {type(title).__name__}")
        super().__init__(
            claim, given, where=where, integer=integer, random=random, functions=functions, vectors=vectors
        )
        require_consistent(self._board.problem)
        require_defined(self._board.problem)
        self._title, self._whole = title, self._board

    def __repr__(self) -> str:
        return f"<Derivation of {self.claim}: {'concluded' if self._board.is_concluded else 'open'}>"

    def chain(self, first: Formula | None = None) -> Calculation:
        """Start a calculation, by default from the left side of the claim."""
        return Calculation(self, first)

    def use(
        self,
        result: VerifyResult | str | Entry | Lemma,
        values: Mapping[str, Formula] | None = None,
        *,
        using: Using = (),
    ) -> Term:
        """Apply a finished derivation, or a built-in statement given by its id or its result.

        `values` says what its unknowns are here, as in `{"L": "2", "f(u)": "abs(u)"}`.
        """
        if isinstance(result, str):
            (result,) = select([result], None)
        title = result.title if isinstance(result, VerifyResult | Entry) else ""
        fact = super().use(
            lemma_of(result) if isinstance(result, VerifyResult) else result, values, using=using
        )
        self._board.say(*(("We use ", doc.Emphasis(title), ".") if title else ("We use an earlier result.",)))
        return fact

    def cases(self, *conditions: Formula) -> Iterator[Self]:
        """The claim under each condition in turn. One of them must hold."""
        for number, case in enumerate(super().cases(*conditions)):
            case._board.show(doc.paragraph("Suppose that ", self._formula(conditions[number]), "."))
            with case._remarking("Then the claim is immediate."):
                yield case

    @contextmanager
    def contradiction(self) -> Iterator[Self]:
        """Suppose that the claim fails, and prove `false`."""
        with super().contradiction() as part:
            part.say("Suppose that the claim fails.")
            yield part
            part.say("That is a contradiction.")

    @contextmanager
    def induction(self, on: str | None = None, start: Formula = 0) -> Iterator[tuple[Self, Self]]:
        """The claim with the integer `on` at `start`, and at k given it at k - 1.

        Without `on`, the claim is `forall(k, first, last, ...)`, and the induction is on its k.
        """
        with super().induction(on, start) as (base, step):
            base._board.say("We argue by induction. The first case is ", base.claim, ".")
            step._board.say("Given the case before it, we show ", step.claim, ".")
            with step._remarking("That is immediate."):
                yield base, step

    @contextmanager
    def _remarking(self, remark: str) -> Iterator[None]:
        """Say this if the steps inside write nothing."""
        before = self._board.written
        yield
        if self._board.written == before:
            self.say(remark)

    def qed(self, *, seed: int = 0, samples: int = DEFAULT_SAMPLES) -> DerivationResult:
        """Conclude if need be, have the kernel replay the whole proof, and cross-check the claim."""
        require_samples(samples, seed)
        if self._board is not self._whole:
            raise InputError("this is a part of a derivation: end it with `conclude`")
        if not self._board.is_concluded:
            self.conclude()
        lemma = finish(self)
        if not lemma.argument and isinstance(lemma.verdict, Theorem):
            lemma = replace(lemma, argument=explain_theorem(lemma.verdict))
        entry = Entry("", self._title, "", "", lambda: lemma, kind="Proposition")
        return DerivationResult(checked(entry, lemma, seed, samples))


class Calculation(Chain):
    _steps: Derivation

    def qed(self) -> DerivationResult:
        """Prove the claim by this calculation, and finish the derivation."""
        self.conclude()
        return self._steps.qed()
