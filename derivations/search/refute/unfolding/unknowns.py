"""What a problem leaves open: its sizes, its sets and functions, and which of its values are arrays."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from derivations.terms import ONE, Problem, Term, all_of, conjuncts, variables
from derivations.terms.binders import index_limits
from derivations.terms.binding import is_process
from derivations.terms.sequences import DIMENSION, sign_count
from derivations.terms.sorts import Shape
from derivations.terms.tree import letters

#: A variable, or the name of a function with its number of arguments.
Key: TypeAlias = Term | tuple[str, int]
_SET_ALGEBRA = ("union", "intersection", "difference", "subset", "same_set")
_ABOUT_SETS = {
    *_SET_ALGEBRA,
    "member",
    "card",
    "finite_set",
    "convex_set",
    "closed_set",
    "projection",
    "choice",
}
_QUANTIFYING = ("forall", "exists", "sup", "inf", "setof", "argmin", "argmax")


class Form(NamedTuple):
    """A number or an array, within so many layers of sequences."""

    depth: int = 0
    shape: Shape | None = None


class Definition(NamedTuple):
    """A hypothesis which says what a function is everywhere."""

    hypothesis: Term
    parameters: tuple[Term, ...]
    body: Term


def key_of(code: Term) -> Key:
    return (code.name, len(code.args)) if code.op == "call" else code


def bare(term: Term) -> Term:
    """The variable or the call that stands for an array."""
    return term.args[0] if term.op == "array" else term


def _richer(a: Form, b: Form) -> Form:
    return max(a, b, key=lambda form: (form.depth, form.shape is not None))


@lru_cache(maxsize=4096)
def forms_in(term: Term) -> dict[Key, Form]:
    """The free variables and the functions whose values are not plain numbers."""
    found: dict[Key, Form] = {}

    def note(code: Term, form: Form) -> None:
        if code.op == "entry":
            note(code.args[0], Form(form.depth + 1, form.shape))
        elif code.op == "piecewise":
            for branch in code.args[::2]:
                note(branch, form)
        elif code.op in ("var", "rvar", "call"):
            found[key_of(code)] = _richer(found.get(key_of(code), form), form)

    for arg in term.args:
        for key, form in forms_in(arg).items():
            found[key] = _richer(found.get(key, form), form)
    match term:
        case Term("array", (code, *_)):
            note(code, Form(0, term.shape))
        case Term("entry"):
            note(term, Form())
        case Term("member", (code, Term("space", (rows, columns)))):
            note(code, Form(0, (rows, columns)))
        case Term("member", (code, Term("set", (first, *_)))) if first.is_array:
            note(code, Form(0, first.shape))
        case Term("member", (code, Term("setof", (bound, _, image)) as collection)) if bare(image) is bound:
            note(code, bound_form(collection))
        case Term("member", (code, Term("argmin" | "argmax") as collection)):
            note(code, bound_form(collection))
        case Term("equal", (a, b)):
            note(b if a.is_array else a, Form(0, (a if a.is_array else b).shape))
        case _ if term.operator.binds:
            found.pop(term.args[0], None)
    return found


def bound_form(binder: Term) -> Form:
    bound, where, body = binder.args
    return _richer(*(forms_in(part).get(bound, Form()) for part in (where, body)))


def range_limits(binder: Term) -> tuple[Term, Term] | None:
    """The limits, if the range lies in the integers between two."""
    return index_limits(binder.args[0], all_of(conjuncts(binder.args[1])[:3]))


def containers(binder: Term) -> list[Term]:
    """The sets of which the range makes its variable a member."""
    bound, where = binder.args[:2]
    members = (part.args for part in conjuncts(where) if part.op == "member")
    return [s for x, s in members if bare(x) is bound and bound not in s.free and s.op != "space"]


class Unknowns:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.given = [part for hypothesis in problem.given for part in conjuncts(hypothesis)]
        whole = all_of((*self.given, problem.claim))
        self.parts = list(whole.walk())
        self.ops = {part.op for part in self.parts}
        self.constants = [v for v in variables(whole) if v.op == "var"]
        self.forms = forms_in(whole)
        #: A call of each function that is not a family of random variables.
        self.calls = {key_of(p): p for p in self.parts if p.op == "call" and not is_process(p)}
        self._find_sets()
        self._find_sizes()
        self.definitions = dict(self._definitions())
        #: The functions that are taken at infinitely many points, and whether a table of values may do.
        self.everywhere: dict[Key, bool] = {}
        self._taken: dict[Key, set[Term]] = {}
        skipped = {definition.hypothesis for definition in self.definitions.values()}
        for formula in (*self.given, problem.claim):
            self._find_uses(formula, {}, defining=formula in skipped)

    def _find_sets(self) -> None:
        def named(term: Term) -> list[Term]:
            kinds = letters(term.operator, len(term.args))
            return [
                arg for kind, arg in zip(kinds, term.args, strict=True) if kind == "s" and arg.op == "var"
            ]

        #: The functions whose values are sets.
        self.set_families = {
            key_of(arg)
            for part in self.parts
            if "s" in part.operator.takes
            for kind, arg in zip(letters(part.operator, len(part.args)), part.args, strict=True)
            if kind == "s" and arg.op == "call"
        }
        mentioned = {name for part in self.parts for name in named(part)} if self.ops & _ABOUT_SETS else set()
        #: Each unknown set, with the form of its members.
        self.sets = {v: Form() for v in self.constants if v in mentioned}
        #: The sets whose members are more than names, or are shared with other sets.
        self.measured_sets: set[Term] = set()
        #: The sets that need not be finite.
        self.regions: set[Term] = set()
        if not self.sets:
            return
        naming = ("call", "member", "eq", "ne")
        measured = {a for p in self.parts if p.op not in naming for a in p.args[p.operator.binds :]}
        finite = {name for p in self.parts if p.op in ("finite_set", "card") for name in named(p)}
        for part in self.parts:
            form, among = Form(), named(part)
            if part.operator.binds:
                form, among = bound_form(part), [s for s in containers(part) if s in self.sets]
                finite.update(among if part.op in ("sum", "sums", "prod") else ())
            elif part.op in ("member", "projection"):
                x = part.args[0]
                form = Form(0, x.shape) if x.is_array else self.forms.get(key_of(x), form)
                self.measured_sets.update(among if x in measured or x.args else ())
            elif part.op in ("convex_set", "closed_set"):
                form = Form(0, (part.args[1], ONE))
            elif part.op == "subset" and part.args[1].op == "space":
                form = Form(0, (part.args[1].args[0], part.args[1].args[1]))
            self.measured_sets.update(among if part.op in _SET_ALGEBRA or form != Form() else ())
            self.sets.update((name, _richer(self.sets[name], form)) for name in among if name in self.sets)
        for part in (part for part in self.parts if part.op in _SET_ALGEBRA):
            related = [name for name in self.sets if name in part.free]
            for name in related:
                self.sets[name] = _richer(self.sets[name], self.sets[related[0]])
                self.sets[related[0]] = self.sets[name]
        self.regions = self.measured_sets - finite

    def _find_sizes(self) -> None:
        def among(terms: list[Term], *taken: Term) -> list[Term]:
            free = variables(*terms)
            return [v for v in self.constants if v in free and v not in (*taken, *self.sets)]

        binders = [part for part in self.parts if part.operator.binds]
        shapes = [size for p in self.parts for size in (p.args if p.op == "space" else p.sort.shape or ())]
        ends = [end for b in binders for end in range_limits(b) or ()]
        ends += [count for b in binders if (count := sign_count(b)) is not None]
        self.dimensions = among([*shapes, DIMENSION])
        self.lengths = among(ends, *self.dimensions)
        places = [arg for p in self.parts if p.op in ("at", "entry") for arg in p.args[1:]]
        places += [arg for p in self.parts if is_process(p) for arg in p.args[:-1]]
        if self.dimensions or self.lengths:
            whole = {h.args[0] for h in self.given if h.op == "integer"}
            places += [v for call in self.parts if call.op == "call" for v in call.free & whole]
        self.indices = among(places, *self.dimensions, *self.lengths)
        offsets = (
            [p.value for end in range_limits(b) or () for p in end.walk() if p.op == "num"] for b in binders
        )
        #: A length at which ranges such as that from 5 to n - 2 have members.
        self.reach = int(max((sum(map(abs, numbers)) for numbers in offsets), default=0)) + 1

    def is_finite(self, binder: Term) -> bool:
        if range_limits(binder) is not None or sign_count(binder) is not None:
            return True
        return any(
            s.op in ("set", "call") or (s.free and not s.free & self.regions) for s in containers(binder)
        )

    def _definitions(self) -> Iterator[tuple[Key, Definition]]:
        defined: set[Key] = set()
        for hypothesis in self.given:
            binders, equation = list[Term](), hypothesis
            while equation.op == "forall":
                binders, equation = [*binders, equation], equation.args[2]
            if equation.op not in ("eq", "equal") or all(map(self.is_finite, binders)) or equation.is_random:
                continue
            head, body = bare(equation.args[0]), equation.args[1]
            parameters, bound = tuple(map(bare, head.args)), {binder.args[0] for binder in binders}
            used = {key_of(part) for part in body.walk() if part.op == "call"}
            plain = head.op == "call" and len(parameters) == len(bound) and set(parameters) == bound
            if plain and key_of(head) not in used | defined:
                defined.add(key_of(head))
                yield key_of(head), Definition(hypothesis, parameters, body)

    def _find_uses(self, term: Term, running: dict[Term, bool], *, defining: bool) -> None:
        """`running` has each variable that takes infinitely many values, and whether it is quantified."""
        if term.operator.binds and not self.is_finite(term):
            running = {**running, term.args[0]: term.op in _QUANTIFYING}
        if term.op == "call" and key_of(term) in self.calls and term.free & running.keys():
            taken = self._taken.setdefault(key_of(term), set())
            taken.update(() if defining else (term,))
            simple = all(running.values()) and (defining or len(running) == 1 or len(taken) == 1)
            self.everywhere[key_of(term)] = self.everywhere.get(key_of(term), True) and simple
        for arg in term.args:
            if arg.args:
                self._find_uses(arg, running, defining=defining)
