"""Random variables as formulas in independent standard Gaussian, uniform and Rademacher ones."""

from itertools import count

from derivations.kernel.constants import matrix, rows_of
from derivations.search.refute.continuum import SOURCES
from derivations.search.refute.unfolding.dependence import Dependence
from derivations.search.refute.unfolding.layouts import Chance
from derivations.search.refute.unfolding.unknowns import Form, bare, key_of
from derivations.search.refute.unfolding.values import Unsupported, folded, numbers_in, weighted
from derivations.search.refute.unfolding.writing import Writer
from derivations.terms import ONE, ZERO, Term, apply, conjuncts, lift, var


class Sources:
    def __init__(self, writer: Writer, dependence: Dependence, chance: Chance) -> None:
        self._writer, self._dependence, self._chance = writer, dependence, chance
        #: Each source, by its law, its owner, and the entry that it is for.
        self.sources: dict[tuple[str, Term | int, int], Term] = {}
        self.formulas: dict[Term, Term] = {}
        equations = (h for h in writer.unknowns.given if h.op in ("eq", "equal"))
        #: The hypotheses which say what a random variable is.
        self.equations = {
            bare(h.args[0]): h
            for h in equations
            if bare(h.args[0]).op == "rvar" and bare(h.args[0]) not in (*h.args[1].free, *dependence.laws)
        }

    def _source(self, law: str, symbol: Term, entry: int = 0) -> Term:
        owner = symbol if self._chance.apart else self._dependence.colours.get(symbol, 0)
        if (law, owner, entry) not in self.sources:
            unused = [s for s, own in SOURCES.items() if own == law and s not in self.sources.values()]
            if not unused:
                raise Unsupported
            self.sources[law, owner, entry] = unused[0]
        return self.sources[law, owner, entry]

    def value(self, symbol: Term) -> Term:
        if symbol not in self.formulas:
            self.formulas[symbol] = ZERO  # which an equation that leads back to the symbol finds
            self.formulas[symbol] = self._formula(symbol)
        return self.formulas[symbol]

    def _formula(self, symbol: Term) -> Term:
        writer = self._writer
        if symbol in self.equations:
            return writer.write(self.equations[symbol].args[1], {})
        if (found := self._dependence.law(symbol)) is None:
            name, places = repr(self._dependence.original(symbol)), count()

            def affine() -> Term:
                k = next(places)
                return var(f"#{name}#mean#{k}") + var(f"#{name}#scale#{k}") * self._source(
                    "gaussian", symbol, k
                )

            return writer.filled(writer.unknowns.forms.get(key_of(symbol), Form()), affine)
        law, at = found
        match law.op, [writer.write(arg, at) for arg in law.args[1:]]:
            case "gaussian", [mean, variance]:
                writer.given.append(folded("ge", variance, ZERO))
                side = lift(-1 if self._chance.opposed and len(self.formulas) % 2 == 0 else 1)
                spread = folded("mul", side, folded("sqrt", variance))
                return weighted(((ONE, mean), (spread, self._source("gaussian", symbol))))
            case "uniform", [low, high]:
                writer.given.append(folded("lt", low, high))
                return weighted(((ONE, low), (folded("add", high, -low), self._source("uniform", symbol))))
            case "bernoulli", [p]:
                writer.given += [folded("ge", p, ZERO), folded("le", p, ONE)]
                return apply("ind", self._source("uniform", symbol) < p)
            case "gaussian_vector", [means, covariance]:
                writer.given += conjuncts(writer.write(apply("psd", law.args[2]), at))
                sources = [self._source("gaussian", symbol, k) for k in range(len(numbers_in(means)))]
                rows = zip(numbers_in(means), _cholesky(covariance), strict=True)
                return matrix([[weighted(((ONE, m), *zip(row, sources, strict=False)))] for m, row in rows])
        return self._source("rademacher", symbol)


def _cholesky(a: Term) -> list[list[Term]]:
    """The rows of the lower triangular L with L L^T = a, each up to the diagonal."""
    lower: list[list[Term]] = []
    for i, row in enumerate(rows_of(a)):
        lower.append([])
        for j in range(i + 1):
            rest = folded("add", row[j], -weighted(zip(lower[i], lower[j][:j], strict=True)))
            lower[i].append(folded("sqrt", rest) if i == j else folded("div", rest, lower[j][j]))
    return lower
