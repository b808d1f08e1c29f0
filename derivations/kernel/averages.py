"""The rules of expectations and sums. Every function is taken to be measurable."""

from derivations.kernel.goals import Goal, goal_of, require
from derivations.terms import (
    MOMENTS,
    Term,
    any_of,
    apply,
    eq,
    integrand,
    lift,
    substitute,
    total,
)
from derivations.terms.binders import body_at, range_at
from derivations.terms.binding import alike


def outcome(goal: Goal) -> list[Goal]:
    """Argue at one outcome, where all that holds almost surely does hold.

    The claim is `surely(...)`, or is not random. Hypotheses about any other outcome are dropped.
    """
    require(not goal.claim.is_random, "the claim speaks of another outcome")
    hypotheses = [h for h in goal.hypotheses if not h.is_random and h.op != "surely"]
    for hypothesis in goal.hypotheses:
        match hypothesis:
            case Term("surely", (body,)):
                hypotheses.append(body)
            case Term("label", (y, p, _)):
                hypotheses += [any_of((eq(y, 1), eq(y, -1))), p >= 0, p <= 1]
    return [goal_of(hypotheses, goal.claim.args[0] if goal.claim.op == "surely" else goal.claim)]


def _linear(term: Term, slots: tuple[Term, ...], *, constants: bool) -> bool:
    """Whether the term is a linear combination of the slots, plus a constant if `constants` allows."""
    varying = [arg for arg in term.args if not arg.free.isdisjoint(slots)]
    if term.free.isdisjoint(slots):
        return constants or (term.op == "num" and term.value == 0)
    if term.op in ("add", "neg"):
        return all(_linear(arg, slots, constants=constants) for arg in term.args)
    if term.op == "mul" or (term.op == "div" and term.args[1].free.isdisjoint(slots)):
        return len(varying) == 1 and _linear(varying[0], slots, constants=constants)
    return term in slots


def template(form: Term, slots: tuple[Term, ...], values: tuple[Term, ...], *, constants: bool) -> None:
    require(len(slots) == len(set(slots)) == len(values), "each slot needs one value")
    require(all(slot.op == "var" for slot in slots), "slots are variables")
    require(
        form.op in ("le", "ge", "eq", *(("lt", "gt") if constants else ())), "{} cannot be averaged", form
    )
    require(all(_linear(side, slots, constants=constants) for side in form.args), "{} is not linear", form)


def fill(form: Term, slots: tuple[Term, ...], values: list[Term] | tuple[Term, ...]) -> Term:
    return substitute(form, dict(zip(slots, values, strict=True)))


def average(goal: Goal, form: Term, slots: tuple[Term, ...], moments: tuple[Term, ...]) -> list[Goal]:
    """A linear relation that holds almost surely between integrable quantities holds between their means.

    `form` is the relation, in the slots. The subgoals: each integrand is integrable; the relation holds
    surely with the integrands in the slots; the goal, given the relation with the moments in the slots.
    """
    template(form, slots, moments, constants=True)
    require(not form.is_random, "the coefficients must not be random")
    require(all(moment.op in MOMENTS for moment in moments), "only E, P and Var are averages")
    integrands = [integrand(moment) for moment in moments]
    return [
        *(goal.showing(apply("finite", g)) for g in integrands),
        goal.showing(apply("surely", fill(form, slots, integrands))),
        goal.assuming(fill(form, slots, moments)),
    ]


def dominated(goal: Goal, constant: Term, weights: tuple[Term, ...], others: tuple[Term, ...]) -> list[Goal]:
    """g is integrable if |g| <= constant + the sum of weight*|other|, each other being integrable."""
    require(goal.claim.op == "finite", "the claim is not `finite`")
    require(len(weights) == len(others), "each term needs one weight")
    require(not any(c.is_random for c in (constant, *weights)), "the coefficients must not be random")
    bound = total((constant, *(c * apply("abs", g) for c, g in zip(weights, others, strict=True))))
    below = apply("surely", apply("abs", goal.claim.args[0]) <= bound)
    return [*(goal.showing(apply("finite", g)) for g in others), goal.showing(below)]


def condition(goal: Goal, hypothesis: Term, g: Term) -> list[Goal]:
    """Average over the label: under label(y, p, x), E[g(x, y)] = E[p*g(x, 1) + (1 - p)*g(x, -1)].

    This is what it means for p to be P(y = +1 | x). The first subgoal is that g is integrable.
    """
    known = hypothesis.op == "label" and hypothesis in goal.hypotheses
    require(known, "{} is no `label` hypothesis", hypothesis)
    y, p, x = hypothesis.args
    for term, allowed in ((p, {x} - {y}), (g, {x, y})):
        require(
            all(v in allowed for v in term.free if v.op == "rvar"), "{} depends on more than it may", term
        )
    plus, minus = (substitute(g, {y: lift(label)}) for label in (1, -1))
    mixed = p * plus + (1 - p) * minus
    learnt = (apply("finite", mixed), eq(apply("E", g), apply("E", mixed)))
    return [goal.showing(apply("finite", g)), goal.assuming(*learnt)]


def summation(
    goal: Goal, form: Term, slots: tuple[Term, ...], sums: tuple[Term, ...], index: Term
) -> list[Goal]:
    """A homogeneous linear relation that holds term by term holds between sums, or integrals, over one range.

    The subgoals: each integral's body is integrable; the relation with the terms at an arbitrary index; the
    goal, given it with the sums.
    """
    template(form, slots, sums, constants=False)
    require({s.op for s in sums} in ({"sum"}, {"integral"}), "the values must be sums, or integrals")
    goal.require_fresh(index, form, *sums)
    where = range_at(sums[0], index)
    require(all(alike(range_at(s, index), where) for s in sums), "the sums must run over one range")
    return [
        *(goal.showing(apply("integrable", *s.args)) for s in sums if s.op == "integral"),
        goal.assuming(where).showing(fill(form, slots, [body_at(s, index) for s in sums])),
        goal.assuming(fill(form, slots, sums)),
    ]
