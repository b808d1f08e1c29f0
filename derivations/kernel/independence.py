"""The rules of independent signs and of independent samples.

`signs(s, m)` says that the sequence s has 1 or -1 at the integers from 1 to m, and 0 elsewhere. There are
finitely many such s, and at least one; `Esign` is the plain mean over them.
"""

from derivations.kernel.averages import fill, template
from derivations.kernel.goals import Goal, RuleError, require
from derivations.terms import ONE, TRUE, Term, apply, call, eq, fresh, index_range, lift, substitute
from derivations.terms.binders import body_at, for_each
from derivations.terms.binding import instantiate
from derivations.terms.sequences import entry, sign_count


def _count(mean: Term) -> Term:
    count = sign_count(mean) if mean.op == "Esign" else None
    if count is None:
        raise RuleError(f"{mean} is not a mean over signs")
    return count


def over_signs(
    goal: Goal, form: Term, slots: tuple[Term, ...], means: tuple[Term, ...], signs: Term
) -> list[Goal]:
    """A linear relation that holds for each choice of signs holds between the means over them.

    The subgoals: the relation at an arbitrary choice; the goal, given it with the means.
    """
    template(form, slots, means, constants=True)
    require(len(set(map(_count, means))) == 1, "the means must be over one number of signs")
    goal.require_fresh(signs, form, *means)
    each = fill(form, slots, [body_at(mean, signs) for mean in means])
    return [
        goal.assuming(apply("signs", signs, _count(means[0]))).showing(each),
        goal.assuming(fill(form, slots, means)),
    ]


def one_sign(goal: Goal, mean: Term, position: Term) -> list[Goal]:
    """Average over one sign first: it is 1 or -1 with probability 1/2, whatever the others are.

    The body may use the signs through their entries alone. The first subgoal is that there is such a sign.
    """
    count, (signs, where, body) = _count(mean), mean.args
    require(signs not in position.free, "the position {} must not mention {}", position, signs)
    name, index = fresh("entry", mean, position).name, fresh("index", mean, position)

    def marked(term: Term) -> Term:
        if signs not in term.free:
            return term
        require(term is not signs, f"{signs} occurs other than by its entries")
        if term.op == "entry" and term.args[0] is signs:
            return call(name, marked(term.args[1]))
        return term.rebuild(*map(marked, term.args))

    def with_sign(value: int) -> Term:
        chosen = apply("piecewise", lift(value), eq(index, position), entry(signs, index), TRUE)
        return instantiate(marked(body), {call(name, index): chosen})

    both = mean.rebuild(signs, where, (with_sign(1) + with_sign(-1)) / 2)
    return [goal.showing(index_range(position, ONE, count)), goal.assuming(eq(mean, both))]


def copies(goal: Goal, hypothesis: Term, formula: Term) -> list[Goal]:
    """What holds almost surely of (x, y) holds almost surely of each of finitely many copies of it.

    `sample(m, X, x, Y, y)` says that the pairs of entries of X and Y at 1, ..., m are independent, and are
    distributed as (x, y). The first subgoal is that the formula holds almost surely.
    """
    count, drawn = sample_of(goal, hypothesis, formula)
    index = fresh("i", hypothesis, formula)
    each = for_each(index, count, substitute(formula, {v: entry(s, index) for v, s in drawn.items()}))
    return [goal.showing(apply("surely", formula)), goal.assuming(apply("surely", each))]


def sample_of(goal: Goal, hypothesis: Term, term: Term) -> tuple[Term, dict[Term, Term]]:
    """The size of a sample, and the sequence of copies of each variable. The term may depend on no other."""
    known = hypothesis.op == "sample" and hypothesis in goal.hypotheses
    require(known, "{} is no `sample` hypothesis", hypothesis)
    count, xs, x, ys, y = hypothesis.args
    require(not count.is_random, "the size of a sample must not be random")
    require(all(v in (x, y) for v in term.free if v.op == "rvar"), "{} depends on more than it may", term)
    return count, {x: xs, y: ys}
