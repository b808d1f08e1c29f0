"""Which undeclared symbols are vectors and matrices, as norms, inner products and transposes show."""

from derivations.notes.context.names import letter, plain_name, reference, split_power
from derivations.notes.meaning.setting import Setting, arguments_of
from derivations.syntax.formulas.tree import (
    Add,
    Apply,
    Big,
    Binary,
    Bracket,
    Chain,
    Either,
    Gradient,
    Inner,
    Mark,
    Matrix,
    Node,
    Norm,
    Quotient,
    Run,
    Script,
    Statistic,
    Symbol,
    walk,
)

_RANKS = {"scalar": 0, "integer": 0, "vector": 1, "matrix": 2}
FUNCTION_LETTERS = frozenset([*"fghFG", "ell", "phi", "psi", "Phi", "Psi", "sigma"])


def _is_capital(name: str) -> bool:
    return letter(name)[:1].isupper()


class Shapes:
    """The rank of each symbol with so many subscripts: 0 for a number, 1 for a vector, 2 for a matrix."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.ranks = {key: _RANKS[kind.sort] for key, kind in setting.kinds.items() if kind.sort in _RANKS}
        #: The unknown functions whose values are vectors.
        self.vector_valued = {name for name in setting.properties if setting.has(name, "vector valued")}
        for hypothesis in setting.hypotheses:
            if isinstance(chain := hypothesis.formula, Chain) and chain.relations[0].kind != "eq":
                for named in map(reference, chain.members):
                    if named and not named.subscripts and "bold" not in named.name:
                        self.ranks.setdefault((named.name, 0), 0)
        self.declared = set(self.ranks)
        nodes = [*setting.own, *(h.formula for h in setting.hypotheses)]
        parts = [part for node in nodes for part in walk(node)]
        for _ in range(3):
            before = len(self.ranks)
            for part in parts:
                self._learn(part)
            self._alike(setting.sides)
            if len(self.ranks) == before:
                break

    def of(self, name: str, count: int) -> int | None:
        if (name, count) in self.ranks:
            return self.ranks[name, count]
        for fewer in range(count):
            if (rank := self.ranks.get((name, fewer), 0)) >= count - fewer and (name, fewer) in self.declared:
                return rank - (count - fewer)
        if name.startswith(("bold ", "vec ")) or " bold " in name:
            return 2 if _is_capital(name) else 1
        return None

    def is_transpose(self, node: Script) -> bool:
        if node.sup == Mark("transpose"):
            return True
        if node.sup != Symbol("T"):
            return False
        rank = self.rank(node.base if not node.sub else Script(node.base, node.sub, None, node.primes))
        if rank is not None:
            return rank > 0
        named = split_power(node)
        greek = named is not None and letter(named[0].name) in ("gamma", "rho", "lambda", "e", "q", "r")
        return not (greek or self.setting.is_known("T") or "T" in self.setting.bare)

    def rank(self, node: Node) -> int | None:
        """None if it is not known."""
        if (named := reference(node)) is not None:
            for definition in self.setting.definitions.get(named.name, ()):
                if (
                    len(definition.subscripts) == len(named.subscripts)
                    and definition.parameters is None
                    and (named.name, len(named.subscripts)) not in self.ranks
                ):
                    self.ranks[named.name, len(named.subscripts)] = 0  # against a recurrence
                    rank = self.rank(definition.body)
                    del self.ranks[named.name, len(named.subscripts)]
                    return rank
            return self.of(named.name, len(named.subscripts))
        match node:
            case (
                Either((first, *_))
                | Bracket("()" | "[]", (first,))
                | Quotient(first)
                | Big("sum", body=first)
            ):
                return self.rank(first)
            case Statistic("E", (first,)):
                return self.rank(first)
            case Script(base, sub, _, primes):
                own = (
                    self.rank(Script(base, sub, None, primes))
                    if reference(base)
                    else None
                    if sub
                    else self.rank(base)
                )
                return own
            case Add(_, terms):
                known = [rank for rank in map(self.rank, terms) if rank is not None]
                return max(known) if known else None
            case Run(factors):
                return self._product(factors)
            case Binary("cdot", left, right):
                ranks = (self.rank(left), self.rank(right))
                return 0 if ranks == (1, 1) else self._product((left, right))
            case Gradient(order=order, partial=False):
                return order
            case Matrix(rows):
                return 1 if 1 in (len(rows), len(rows[0])) else 2
        return 0

    def _product(self, factors: tuple[Node, ...]) -> int | None:
        rank, unknown, skip = 0, False, False
        for factor, after in zip(factors, (*factors[1:], None), strict=True):
            if skip:
                skip = False
                continue
            if after is not None and self._is_call(factor, after):
                named, skip = split_power(factor), True
                own = 1 if named and named[0].name in self.vector_valued else None
            else:
                own = self.rank(factor)
            row = isinstance(factor, Script) and own == 1 and self.is_transpose(factor)
            unknown |= own is None
            if row:
                rank = 2 if rank == 1 else -1
            elif own == 1:
                rank = 0 if rank == -1 else 1
            elif own == 2 and rank == 0:
                rank = 2
        return None if unknown and rank in (0, -1, 2) else abs(rank)

    def _is_call(self, factor: Node, after: Node) -> bool:
        named, bracket = split_power(factor), arguments_of(after)
        if named is None or bracket is None:
            return False
        name = named[0].name
        lone = len(bracket.items) > 1 or reference(bracket.items[0]) is not None if bracket.items else True
        return self.setting.is_function(name) or (
            not self.setting.is_known(name)
            and name not in self.setting.bare
            and (lone or letter(name) in FUNCTION_LETTERS)
        )

    def _learn(self, node: Node) -> None:
        match node:
            case Norm(body, kind):
                self._force(body, 2 if kind == Symbol("F") else 1)
            case Inner(left, right):
                self._force(left, 1)
                self._force(right, 1)
            case Apply("trace" | "det", (body,)):
                self._force(body, 2)
            case Gradient(body, variable, partial=False):
                last = arguments_of(body.factors[-1]) if isinstance(body, Run) else None
                target = variable or (last.items[0] if last and len(last.items) == 1 else None)
                if target is not None:
                    self._force(target, 1)
            case Binary("cdot", left, right) if 1 in (self.rank(left), self.rank(right)):
                for side in (left, right):
                    if (name := plain_name(side)) and letter(name) in "wxuvz":
                        self._force(side, 1)
            case Add(_, terms) | Chain(terms):
                self._alike(terms)
            case Script(base, sub, _, primes) if self.is_transpose(node):
                inner = Script(base, sub, None, primes) if reference(base) else base
                names = [named[0].name for part in walk(inner) if (named := split_power(part))]
                self._force(inner, 2 if names and all(map(_is_capital, names[:1] + names[-1:])) else 1)
            case Run(factors):
                self._after_transpose(factors)

    def _after_transpose(self, factors: tuple[Node, ...]) -> None:
        waiting = False
        for k, factor in enumerate(factors):
            named = split_power(factor)
            if isinstance(factor, Script) and self.is_transpose(factor):
                waiting = self.rank(factor) == 2 or (k == 0 or self.rank(factors[k - 1]) != 1)
            elif waiting and self.rank(factor) is None:
                capital = all(_is_capital(n[0].name) for p in walk(factor) if (n := split_power(p)))
                called = k + 1 < len(factors) and self._is_call(factor, factors[k + 1])
                self._force(Run(factors[k : k + 2]) if called else factor, 2 if capital and not called else 1)
                waiting = capital and named is not None
            else:
                waiting = self.rank(factor) == 2 or (waiting and self.rank(factor) == 0)

    def _alike(self, nodes: tuple[Node, ...]) -> None:
        if rank := max((self.rank(node) or 0 for node in nodes), default=0):
            for node in nodes:
                self._force(node, rank)

    def _force(self, node: Node, rank: int, depth: int = 0) -> None:
        if depth > 12:
            return
        if (named := reference(node)) is not None:
            key = (named.name, len(named.subscripts))
            definitions = [d for d in self.setting.definitions.get(named.name, ()) if d.parameters is None]
            if self.of(*key) is None or (
                rank and key not in self.ranks and named.subscripts and key[1] and not self.of(*key)
            ):
                self.ranks[key] = rank
            for definition in definitions:
                if len(definition.subscripts) == key[1] and (self.ranks.get(key) or 0) > 0:
                    self._force(definition.body, rank, depth + 4)
            return
        match node:
            case (
                Either((first, *_))
                | Bracket("()" | "[]", (first,))
                | Quotient(first)
                | Big("sum", body=first)
            ):
                self._force(first, rank, depth + 1)
            case Statistic("E", (first,)):
                self._force(first, rank, depth + 1)
            case Script(base, (), sup) if sup is not None and rank == 2:
                self._force(base, rank, depth + 1)
            case Add(_, terms):
                for term in terms:
                    self._force(term, rank, depth + 1)
            case Run(factors) if self.rank(node) is None or rank == 1:
                self._force_product(factors, rank, depth)

    def _force_product(self, factors: tuple[Node, ...], rank: int, depth: int) -> None:
        if self._is_call(factors[-2], factors[-1]):
            if rank == 1 and self._product(factors) is None and (named := split_power(factors[-2])):
                self.vector_valued.add(named[0].name)
            return
        if self._product(factors) is None or self.rank(factors[-1]):
            self._force(factors[-1], rank, depth + 1)
        for factor in reversed(factors[:-1]):
            named = split_power(factor)
            if not (
                named and _is_capital(named[0].name) and self.rank(factor) is None and self.rank(factors[-1])
            ):
                break
            self.ranks[named[0].name, len(named[0].subscripts)] = 2
