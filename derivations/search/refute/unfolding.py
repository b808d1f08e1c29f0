"""A problem about distributions, sums and unknown functions, as one about finitely many numbers."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from itertools import product as tuples

from derivations.kernel import Evaluator, Model, Undecided
from derivations.terms import (
    MOMENTS,
    ONE,
    TRUE,
    Problem,
    Term,
    all_of,
    apply,
    conjuncts,
    eq,
    integrand,
    lift,
    product,
    surely,
    total,
    var,
    variables,
)
from derivations.terms.binders import is_indexed, limits

Point = Mapping[Term, Term]
MAX_TERMS = 100
MAX_SIZE = 5_000


class Unsupported(Exception):
    """The problem has no finite unfolding of this shape."""


class Unfolding:
    """The problem on a fixed number of outcomes, with the limits of its sums fixed.

    Each probability, each value of a random variable and each value of an unknown function is an
    unknown number. `given` and `claim` are formulas in those numbers and the problem's own constants.
    If `noisy`, each label takes both its values at each outcome.
    """

    def __init__(self, problem: Problem, outcomes: int, limits: Point, *, noisy: bool = False) -> None:
        self.problem = problem
        self._limits = limits
        self._calls: dict[tuple[str, int], dict[tuple[Term, ...], Term]] = {}
        self._done: dict[tuple[Term, tuple[tuple[Term, Term], ...]], Term] = {}
        self._known: dict[Term, Term] = {}
        self.weights = [var(f"#p{k}") for k in range(1, outcomes)]
        self.given: list[Term] = []
        self._atoms = self._distribution(noisy)
        for hypothesis in (part for formula in problem.given for part in conjuncts(formula)):
            self.given += conjuncts(self.unfold(hypothesis))
            self._note_moment(hypothesis)
        self.claim = self.unfold(problem.claim)
        if sum(formula.size for formula in (self.claim, *self.given)) > MAX_SIZE:
            raise Unsupported
        found = _first_seen(*self.given, self.claim)
        self.constants = [v for v in found if not v.name.startswith("#")]
        self.values = [v for v in found if v not in self.constants and v not in self.weights]

    def _distribution(self, noisy: bool) -> list[tuple[Term, dict[Term, Term]]]:
        formulas = (*self.problem.given, self.problem.claim)
        parts = [part for formula in formulas for part in formula.walk()]
        labels = {h.args[0]: h.args[1] for f in self.problem.given for h in conjuncts(f) if h.op == "label"}
        randoms = [v for v in dict.fromkeys(parts) if v.op == "rvar" and v not in labels]
        # A variable that is only ever an argument of unknown functions merely names the outcome.
        measured = {arg for part in parts if part.op not in ("call", "label") for arg in part.args}
        rest, atoms = ONE, []
        for k, weight in enumerate((*self.weights, None)):
            values = {v: var(f"#{v.name}#{k}") if v in measured else lift(k) for v in randoms}
            atoms.append((rest if weight is None else weight, values))
            if weight is not None:
                self.given += [weight > 0, weight < rest]
                rest = rest - weight
        for label, chance in labels.items():
            split = []
            for weight, values in atoms:
                p = self._unfold(chance, {**self._limits, **values})
                self.given += [p > 0, p < 1] if noisy else [p >= 0, p <= 1]
                split.append((product((weight, p)), {**values, label: ONE}))
                split.append((product((weight, 1 - p)), {**values, label: -ONE}))
            atoms = split
        return atoms

    def _note_moment(self, hypothesis: Term) -> None:
        """After `E[X] = 0`, write 0 for E[X]: that keeps Var[X] linear in the probabilities."""
        if hypothesis.op == "eq":
            moment, value = hypothesis.args
            if moment.op in MOMENTS and not moment.free and not value.is_random:
                self._known[moment] = self._unfold(value, self._limits)
                self._done.clear()

    def unfold(self, formula: Term) -> Term:
        """Another formula about the problem's variables, in the same unknowns."""
        return self._unfold(surely(formula), self._limits)

    def _unfold(self, term: Term, at: Point) -> Term:
        if not term.args:
            if term.op == "rvar" and term not in at:
                raise Unsupported
            return at.get(term, term)
        key = term, tuple(item for item in at.items() if item[0] in term.free)
        if key not in self._done:
            self._done[key] = self._known[term] if term in self._known else self._rewrite(term, at)
        return self._done[key]

    def _rewrite(self, term: Term, at: Point) -> Term:
        match term:
            case Term(op) if op in MOMENTS:
                body = integrand(term)
                return total(product((p, self._unfold(body, {**at, **values}))) for p, values in self._atoms)
            case Term("surely", (body,)):
                return all_of(dict.fromkeys(self._unfold(body, {**at, **row}) for _, row in self._atoms))
            case Term("finite" | "label"):
                return TRUE
            case Term("call", args):
                return self._call(term.name, tuple(self._unfold(arg, at) for arg in args))
            case Term("sum" | "prod" as op, (index, _, body)) if is_indexed(term):
                first, last = limits(term)
                indices = range(self._whole(first, at), self._whole(last, at) + 1)
                if indices.stop - indices.start > MAX_TERMS + 1 or len(self._done) > MAX_SIZE:
                    raise Unsupported
                parts = [self._unfold(body, {**at, index: lift(k)}) for k in indices]
                return total(parts) if op == "sum" else product(parts)
            case Term(
                "sum"
                | "prod"
                | "sup"
                | "inf"
                | "forall"
                | "exists"
                | "Esign"
                | "entry"
                | "member"
                | "signs"
                | "sample"
            ):
                raise Unsupported
        return term.rebuild(*(self._unfold(arg, at) for arg in term.args))

    def _whole(self, limit: Term, at: Point) -> int:
        try:
            value = Evaluator(Model()).value(limit, at)
        except ArithmeticError:
            raise Unsupported from None
        if value.op != "num" or value.value.denominator != 1:
            raise Unsupported
        return int(value.value)

    def _call(self, name: str, args: tuple[Term, ...]) -> Term:
        """A new unknown, unless the arguments equal those of an earlier call."""
        table = self._calls.setdefault((name, len(args)), {})
        table.setdefault(args, var(f"#{name}({len(args)})#{len(table)}"))
        cases: list[Term] = []
        for earlier, value in table.items():
            if earlier == args:
                break
            if not any(a.op == b.op == "num" and a is not b for a, b in zip(earlier, args, strict=True)):
                cases += [value, all_of(map(eq, earlier, args))]
        return apply("piecewise", *cases, table[args], TRUE) if cases else table[args]

    def model(self, point: Point, tidy: Callable[[Term], Term]) -> Model:
        """The model that a value for each unknown stands for. Raises ArithmeticError if there is none."""
        evaluator = Evaluator(Model())

        def value(term: Term) -> Term:
            return evaluator.value(term, {v: point.get(v, lift(0)) for v in term.free})

        atoms: dict[tuple[tuple[Term, Term], ...], Fraction] = {}
        for weight, values in self._atoms:
            p, row = value(weight), tuple((v, tidy(value(values[v]))) for v in variables(*values))
            if p.op != "num":
                raise Undecided("a probability is not rational")
            if row and p.value:
                atoms[row] = atoms.get(row, Fraction(0)) + p.value
        functions = []
        for (name, arity), table in self._calls.items():
            rows = {tuple(map(value, args)): value(v) for args, v in reversed(table.items())}
            functions.append(tabulated(name, arity, dict(reversed(rows.items()))))
        constants = (v for v in variables(self.problem.claim, *self.problem.given) if v.op == "var")
        return Model(
            tuple((v, tidy(value(self._limits.get(v, v)))) for v in constants),
            tuple((p, row) for row, p in atoms.items()),
            tuple(functions),
        )


def tabulated(name: str, arity: int, rows: Mapping[tuple[Term, ...], Term]) -> tuple[Term, Term]:
    """A function with the given values, and the last of them everywhere else."""
    parameters = (var("x"),) if arity == 1 else tuple(var(f"x{k + 1}") for k in range(arity))
    default = list(rows.values())[-1]
    cases = [
        part
        for args, v in rows.items()
        if v is not default
        for part in (v, all_of(map(eq, parameters, args)))
    ]
    return Term("call", parameters, name), apply("piecewise", *cases, default, TRUE) if cases else default


def _first_seen(*formulas: Term) -> list[Term]:
    return list(dict.fromkeys(part for formula in formulas for part in formula.walk() if part.op == "var"))


def unfoldings(problem: Problem, most: int) -> Iterator[Unfolding]:
    """The problem's unfoldings on up to `most` outcomes, with sums about as long, smallest first."""
    parts = [part for formula in (problem.claim, *problem.given) for part in formula.walk()]
    ends = variables(
        *(
            limit
            for part in parts
            if part.op in ("sum", "prod") and is_indexed(part)
            for limit in limits(part)
        )
    )
    ends = [v for v in ends if v in variables(problem.claim, *problem.given)]
    counts = range(1, most + 1) if any(part.op == "rvar" for part in parts) else range(1, 2)
    lengths = [*range(1, most + 2), 0]
    grid = tuples(counts, tuples(lengths, repeat=min(len(ends), 2)))
    shapes = sorted(grid, key=lambda shape: shape[0] + sum(map(lengths.index, shape[1])))[: 3 * most]
    if ends and most > 2 and not any(part.op in ("call", "rvar") for part in parts):
        shapes += [(1, (length, length)) for length in (7, 10, 20, 50, MAX_TERMS)]
    for outcomes, chosen in shapes:
        fixed = {v: lift(chosen[min(k, 1)]) for k, v in enumerate(ends)}
        try:
            if outcomes == 1 and any(part.op == "label" for part in parts):
                # A counterexample with a certain label would look like a mere edge case.
                yield Unfolding(problem, outcomes, fixed, noisy=True)
            yield Unfolding(problem, outcomes, fixed)
        except Unsupported:
            continue
