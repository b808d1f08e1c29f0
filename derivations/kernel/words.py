"""The normal form of vectors and matrices: a combination of words, which are products that do not commute.

It multiplies out sums, multiples, products and transposes. A part of a word that has one row and one column
is a number, and joins the coefficient. An inner product is a trace, and a trace is the same after its word
is turned round or transposed. All this holds for every value; the hypotheses only tell which letters are
symmetric.
"""

from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

from derivations.kernel.algebra import algebra
from derivations.kernel.goals import Goal, require
from derivations.kernel.meanings import rewritten
from derivations.kernel.polynomials import TooLarge
from derivations.terms import ONE, ZERO, Term, apply, eq, fresh, lift, over, product, total
from derivations.terms.arrays import inner, matmul, plus, scale, transpose

MAX_WORDS = 5000


class Letter(NamedTuple):
    """An array that is not multiplied out."""

    atom: Term
    transposed: bool = False

    @property
    def term(self) -> Term:
        return transpose(self.atom) if self.transposed else self.atom


#: The empty word is the identity matrix.
Word: TypeAlias = tuple[Letter, ...]
Combination: TypeAlias = dict[Word, Term]


def _order(word: Word) -> tuple[Any, ...]:
    return len(word), [letter.atom.order for letter in word], [letter.transposed for letter in word]


class Words:
    """Normal forms, given that some arrays are symmetric."""

    def __init__(self, symmetric: frozenset[Term] = frozenset()) -> None:
        self._symmetric = symmetric
        self._done: dict[Term, Term] = {}

    def normal(self, term: Term) -> Term:
        """Any term, with each array and each inner product and trace in it in normal form."""
        if term not in self._done:
            self._done[term] = self._normalise(term)
        return self._done[term]

    def _normalise(self, term: Term) -> Term:
        match term:
            case _ if term.is_array:
                return written(self.combination(term), *term.shape)
            case Term("pow", (Term("norm", (a,)), power)) if power is lift(2):
                return self.normal(inner(a, a))
            case Term("inner", (a, b)):
                return self._trace(matmul(transpose(a), b))
            case Term("trace", (a,)):
                return self._trace(a)
            case Term("at", (a, i, j)) if (*a.shape, i, j) == (ONE,) * 4:
                return self._trace(a)
        return self._inside(term)

    def _inside(self, term: Term) -> Term:
        """The operator stays. What is known of a variable is not known where it is bound."""
        known = self._symmetric
        if term.operator.binds:
            known = frozenset(a for a in known if term.args[0] not in a.free)
        if term.operator.averages:
            known = frozenset(a for a in known if not a.is_random)
        return term.rebuild(*map((self if known == self._symmetric else Words(known)).normal, term.args))

    def combination(self, a: Term) -> Combination:
        match a:
            case Term("zeros"):
                return {}
            case Term("identity"):
                return {(): ONE}
            case Term("plus", parts):
                return _collected([item for part in parts for item in self.combination(part).items()])
            case Term("scale", (factor, b)):
                return _collected([(w, self.normal(factor) * c) for w, c in self.combination(b).items()])
            case Term("transpose", (b,)):
                return _collected([(self._reversed(w), c) for w, c in self.combination(b).items()])
            case Term("matmul", (b, c)):
                left, right = self.combination(b), self.combination(c)
                if len(left) * len(right) > MAX_WORDS:
                    raise TooLarge
                return _collected(
                    [self._reduced(v + w, p * q) for v, p in left.items() for w, q in right.items()]
                )
            case Term("inverse", (b,)):
                plain, turned = (apply("inverse", self.normal(m)) for m in (b, transpose(b)))
                letter = Letter(plain) if plain.order <= turned.order else Letter(turned, True)
                return _collected([self._reduced((letter,), ONE)])
        return _collected([self._reduced((Letter(self._inside(a)),), ONE)])

    def _is_symmetric(self, atom: Term) -> bool:
        if atom.op == "inverse" and self.normal(transpose(atom.args[0])) is self.normal(atom.args[0]):
            return True
        return atom in self._symmetric or atom.op == "diag" or atom.shape == (ONE, ONE)

    def _reversed(self, word: Word) -> Word:
        return tuple(Letter(a, not turned and not self._is_symmetric(a)) for a, turned in reversed(word))

    def _reduced(self, word: Word, coefficient: Term) -> tuple[Word, Term]:
        """The numbers in a word, taken out of it."""
        sizes = [*(letter.term.shape[0] for letter in word[:1]), *(letter.term.shape[1] for letter in word)]
        cuts = [k for k, size in enumerate(sizes) if size is ONE]
        numbers = [self._number(word[start:end]) for start, end in pairwise(cuts)]
        return (word[: cuts[0]] + word[cuts[-1] :] if cuts else word), product((coefficient, *numbers))

    def _number(self, word: Word) -> Term:
        """A row, some matrices and a column, as an inner product."""
        first, *rest = min(word, self._reversed(word), key=_order)
        if not rest:
            return apply("trace", first.atom)
        return inner(self._reversed((first,))[0].term, matmul(*(letter.term for letter in rest)))

    def _trace(self, a: Term) -> Term:
        size, parts = a.shape[0], []
        for word, coefficient in self.combination(a).items():
            turns = [w[k:] + w[:k] for w in (word, self._reversed(word)) for k in range(len(w))]
            if not word:
                value = ONE if size is ONE else over("sum", fresh("i", size), 1, size, 1)
            elif rows := [w for w in turns if w[0].term.shape[0] is ONE]:
                value = self._reduced(rows[0], ONE)[1]
            else:
                value = apply("trace", matmul(*(letter.term for letter in min(turns, key=_order))))
            parts.append(product((coefficient, value)))
        return algebra(()).simplify(total(parts))


def _collected(items: list[tuple[Word, Term]]) -> Combination:
    parts: dict[Word, list[Term]] = {}
    for word, coefficient in items:
        parts.setdefault(word, []).append(coefficient)
    sums = ((word, algebra(()).simplify(total(parts[word]))) for word in sorted(parts, key=_order))
    return {word: coefficient for word, coefficient in sums if coefficient is not ZERO}


def written(combination: Combination, rows: Term, columns: Term) -> Term:
    """The combination as an array of that shape."""
    words = [matmul(*(letter.term for letter in w)) if w else apply("identity", rows) for w in combination]
    parts = [w if c is ONE else scale(c, w) for w, c in zip(words, combination.values(), strict=True)]
    return plus(*parts) if parts else apply("zeros", rows, columns)


def words_of(goal: Goal) -> Words:
    """The normal form under a goal's hypotheses."""
    symmetric = [h.args[0] for h in goal.hypotheses if h.op in ("psd", "pd")]
    for a, b in (sides for h in goal.hypotheses if h.op == "equal" for sides in (h.args, h.args[::-1])):
        symmetric += [b] if a.op == "transpose" and a.args[0] is b else []
    return Words(frozenset(symmetric))


def multiply_out(goal: Goal, formulas: tuple[Term, ...]) -> list[Goal]:
    """Put the arrays, inner products and traces of the claim, or of hypotheses, in normal form."""
    words = words_of(goal)
    return rewritten(goal, {formula: words.normal(formula) for formula in formulas})


def coefficients(goal: Goal, equations: tuple[Term, ...], weights: tuple[Term, ...]) -> list[Goal]:
    """Two arrays are equal if their difference is a combination of those of some equations.

    The subgoals: each equation; then, for each word that is left over, that its coefficient is 0.
    """
    require(len(equations) == len(weights), "each equation needs one weight")
    stated = (goal.claim, *equations)
    require(all(f.op == "equal" and f.args[0].is_array and f.args[1].is_array for f in stated), "no equation")
    factors = (ONE, *(-weight for weight in weights))
    gaps = (scale(c, plus(f.args[0], scale(-1, f.args[1]))) for f, c in zip(stated, factors, strict=True))
    left = words_of(goal).combination(plus(*gaps))
    return [*map(goal.showing, equations), *(goal.showing(eq(c, 0)) for c in left.values())]
