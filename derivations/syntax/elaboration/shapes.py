"""Fitting a term to the sort that its place needs, and learning from that what a name stands for."""

from collections.abc import Iterator, Sequence

from derivations.syntax.elaboration.environment import Role
from derivations.syntax.elaboration.reading import Binding, Evidence, Reading, Slot
from derivations.syntax.errors import Mismatch, Undeclared, quoted
from derivations.syntax.formulas.tree import Node
from derivations.terms import ONE, ZERO, Term, apply, product, substitute, var
from derivations.terms.operators.linear import shaped
from derivations.terms.sequences import DIMENSION, EVAL
from derivations.terms.sorts import Shape

_SAY_SHAPE = r"declare it, as in `x \in \mathbb{R}^d` or `A \in \mathbb{R}^{m \times n}`"


def hole(r: Reading, node: Node) -> Term:
    """A size that the place of the node has yet to give."""
    size = var(f"_size{len(r.holes)}")
    r.holes[size] = node
    return size


def sized(r: Reading, term: Term, size: Term, wanted: Term) -> Term:
    return substitute(term, {size: wanted}) if size in r.holes and size is not wanted else term


def shape_of(term: Term) -> Shape | None:
    return term.shape if term.is_array else None


def slot_of(r: Reading, term: Term) -> Slot | Binding | None:
    """Where the sort of a variable, a member of a family or the value of a function is kept."""
    if term.op in ("array", "entry", "event"):
        inner = slot_of(r, term.args[0])
        return Slot(inner.name, family=True) if term.op == "entry" and isinstance(inner, Slot) else inner
    if term.op in ("var", "rvar"):
        return next((b for b in reversed(r.bound) if b.variable is term), None) or Slot(term.name)
    if term.op == "call" and term.name != EVAL:
        return Slot(
            term.name, family=term.name in r.env.families and not r.declared(Slot(term.name)).function
        )
    return None


def is_open(r: Reading, term: Term) -> bool:
    """Whether the term is a name that is a number only because nothing says otherwise."""
    slot = slot_of(r, term)
    if isinstance(slot, Binding):
        return not (slot.stated or slot.uses or slot.shape)
    if slot is None or term.op == "array":
        return False
    found, env = r.declared(slot), r.env
    counted = slot.name in env.integers or slot.name in env.compared or slot.name in env.parameters()
    return not (found.stated or counted) and found.role is Role.VALUE


def _carriers(r: Reading, term: Term) -> Iterator[Term]:
    """The names that must be arrays if the term is one."""
    if term.op in ("add", "neg", "E"):
        if all(part.op != "num" or part is ZERO for part in term.args):
            yield from (found for part in term.args for found in _carriers(r, part))
    elif term.op in ("div", "sum"):
        yield from _carriers(r, term.args[0 if term.op == "div" else 2])
    elif term.op == "mul":
        factors = [found for part in term.args if (found := list(_carriers(r, part)))]
        yield from factors[0] if len(factors) == 1 else ()
    elif term.op == "derivative":
        yield from _carriers(r, term.args[1])
    elif is_open(r, term):
        yield term


def learn(r: Reading, term: Term, shape: Shape, evidence: Evidence) -> None:
    if not r.takes(evidence) or any(size.free & r.holes.keys() for size in shape):
        return
    for slot in [slot_of(r, carrier) for carrier in _carriers(r, term)]:
        r.found.level = max(r.found.level, evidence)
        if isinstance(slot, Binding) and slot.key not in r.found.shapes:
            r.found.shapes[slot.key], r.env.arrays = shape, True
            r.changed()
        elif slot == Slot("I") and not r.env.arrays:  # among arrays it is the identity
            r.env.arrays = True
            r.changed()
        elif isinstance(slot, Slot):
            r.declare(slot, evidence, shape=shape)


def fit(r: Reading, node: Node, term: Term, shape: Shape | None) -> Term:
    """The term as an array of that shape, or as a number."""
    if shape is None:
        return r.as_number(node, term)
    if term is ZERO:
        return apply("zeros", *shape)
    if term.op == "mul" and term.args[-1] is ZERO:  # the 0 of `c * 0` is the array
        return apply("scale", product(term.args[:-1]), apply("zeros", *shape))
    for side in (0, 1) if term.is_array else ():
        term = sized(r, term, term.shape[side], shape[side])
    if shape_of(term) == shape:
        return term
    if term.is_number:
        learn(r, term, shape, Evidence.INFERRED)
    r.fail(Mismatch, node, f"%s is {described(r, term)}, but {_sort_name(r, shape)} is needed")


def described(r: Reading, term: Term) -> str:
    return (
        _sort_name(r, term.shape) if term.is_array else "a condition" if term.is_formula else str(term.sort)
    )


def _sort_name(r: Reading, shape: Shape) -> str:
    if any(size in r.holes for size in shape):
        return "a vector" if shape[1] is ONE else "a matrix"
    return f"a row of length {shape[1]}" if shape[0] is ONE is not shape[1] else str(shaped(*shape))


def alike(r: Reading, nodes: Sequence[Node], terms: Sequence[Term]) -> list[Term]:
    """Numbers, or arrays of one shape."""
    arrays = [at for at, term in enumerate(terms) if term.is_array]
    if not arrays:
        return [r.as_number(node, term) for node, term in zip(nodes, terms, strict=True)]
    model = min(arrays, key=lambda at: sum(size in r.holes for size in terms[at].shape))
    fitted = []
    for node, term in zip(nodes, terms, strict=True):
        try:
            fitted.append(fit(r, node, term, terms[model].shape))
        except Mismatch:
            other = f"{quoted(r.source(nodes[model]))} is {described(r, terms[model])}"
            r.fail(Mismatch, node, f"%s is {described(r, term)}, but {other}")
    return fitted


def usual_length(r: Reading) -> Term:
    """That of a vector whose length nothing gives: the only size in the problem, or else `dim`."""
    sizes = r.env.sizes()
    return sizes[0] if len(sizes) == 1 else DIMENSION


def as_array(r: Reading, node: Node, term: Term, *, square: bool = False, matrix: bool = False) -> Term:
    """The term, which must be an array. An open name is guessed to be a vector, or a square matrix."""
    if term.is_array:
        return term
    names = list(_carriers(r, term)) if term.is_number else []
    if not names and term.op != "mul":
        wanted = "a matrix" if square or matrix else "a vector or a matrix"
        r.fail(Mismatch, node, f"%s is {described(r, term)}, but {wanted} is needed")
    if not matrix:
        length = usual_length(r)
        learn(r, term, (length, length if square else ONE), Evidence.GUESSED)
    r.fail(Undeclared, node, "the shape of %s is not known", _SAY_SHAPE)


def require_sizes(r: Reading, term: Term) -> Term:
    for size in term.free & r.holes.keys():
        r.fail(
            Undeclared, r.holes[size], "the size of %s is not known", "give it as a subscript, as in `I_d`"
        )
    return term
