"""The phrases that describe a symbol, by part of speech. A new one is one line here."""

from typing import NamedTuple

from derivations.notes.context.facts import Sort
from derivations.notes.context.phrases import (
    NONNEGATIVE,
    ONE,
    POSITIVE,
    SIGN,
    SLOT,
    UNIT_INTERVAL,
    ZERO,
    relation,
)
from derivations.syntax.formulas.tree import Bracket, Node


class Phrase(NamedTuple):
    #: Each `#` stands for a formula, which becomes an argument of the properties.
    pattern: str
    words: tuple[str, ...] = ()
    sort: Sort | None = None
    #: What holds of each value, and what is merely customary.
    each: Node | None = None
    usually: Node | None = None


#: Before a noun, or after "is". In each table the first phrase that matches is taken.
ADJECTIVES = (
    Phrase(
        r"(not necessarily|possibly non) (independent|symmetric|convex|positive( (semi ?)?definite)?"
        r"|identically distributed)",
        ("arbitrary",),
    ),
    Phrase(r"arbitrary|general|generic", ("arbitrary",)),
    Phrase(r"positive semi ?definite|psd", ("symmetric", "semidefinite"), "matrix"),
    Phrase(r"positive definite", ("symmetric", "definite"), "matrix"),
    Phrase(r"symmetric", ("symmetric",)),
    Phrase(r"orthogonal(?= matri)", ("orthogonal",), "matrix"),
    Phrase(r"invertible|non ?singular", ("invertible",)),
    Phrase(r"diagonal", ("diagonal", "symmetric"), "matrix"),
    Phrase(r"square integrable|integrable|measurable|continuous|discrete|finitely valued"),
    Phrase(r"((twice|continuously|infinitely) )*differentiable"),
    Phrase(r"square(?= matri| [.,]| and)", ("square",), "matrix"),
    Phrase(r"unit( norm| length)?(?= vector)", ("unit",), "vector"),
    Phrase(r"probability(?= vector)", ("simplex",), "vector", NONNEGATIVE),
    Phrase(r"rademacher( signs?)?|uniform(ly)? random signs?", ("random", "rademacher"), each=SIGN),
    Phrase(r"standard (normal|gaussian)s?", ("random", "standard normal")),
    Phrase(r"(gaussian|normal(?! vector))s?|normally distributed", ("random", "gaussian")),
    Phrase(
        r"bernoulli( random)?( variables?)? with (parameter|mean|success probability) #|bernoulli \( # \)",
        ("random", "bernoulli"),
    ),
    Phrase(r"uniform(ly distributed)?( random variables?)? (on|in|over) #", ("random", "uniform")),
    Phrase(r"iid|independent(ly)? (and |, )?identically distributed", ("random", "independent", "identical")),
    Phrase(r"(mutually )?independent", ("random", "independent")),
    Phrase(r"uncorrelated", ("random", "uncorrelated")),
    Phrase(r"zero mean|mean zero|cent(e)?red", ("centred",)),
    Phrase(r"random", ("random",)),
    Phrase(r"# strongly convex", ("strongly convex",), "function"),
    Phrase(r"# lipschitz( continuous)?|lipschitz( continuous)? with constant #", ("lipschitz",), "function"),
    Phrase(r"# smooth", ("smooth",), "function"),
    Phrase(r"strictly convex", ("convex", "strictly"), "function"),
    Phrase(r"convex", ("convex",), "function"),
    Phrase(r"concave", ("concave",), "function"),
    Phrase(r"(monotone |monotonically )?(non ?increasing|(strictly )?decreasing)", ("decreasing",)),
    Phrase(r"(monotone |monotonically )?(non ?decreasing|(strictly )?increasing)", ("increasing",)),
    Phrase(r"bounded(?! (by|above|below|in|between) )", ("bounded",)),
    Phrase(r"# valued", ("within",)),
    Phrase(r"non ?negative", each=NONNEGATIVE),
    Phrase(r"non ?positive", each=relation(SLOT, "le", ZERO)),
    Phrase(r"non ?zero", ("nonzero",)),
    Phrase(r"(strictly )?positive", each=POSITIVE),
    Phrase(r"(strictly )?negative", each=relation(SLOT, "lt", ZERO)),
    Phrase(r"(real|scalar) valued|real(?= (\w+ )?(vector|matri|function|sequence|random))", ("real",)),
    Phrase(r"real", ("real",), "scalar"),
    Phrase(r"constant(?! [.,SR])|deterministic|non ?random|fixed", ("constant",)),
    Phrase(r"#(?= matri| identity)|# dimensional", ("shaped",)),
    Phrase(r"finite|non ?empty|given|column(?= vector)"),
)

NOUNS = (
    Phrase(r"identity( matrix)?", ("identity",), "matrix"),
    Phrase(r"natural numbers?", sort="integer", each=NONNEGATIVE, usually=POSITIVE),
    Phrase(r"integers?|whole numbers?", sort="integer"),
    Phrase(r"reals|scalars?|numbers?(?! of )", ("real",), "scalar"),
    Phrase(r"constants?", ("constant",)),
    Phrase(r"matri(x|ces)", sort="matrix"),
    Phrase(r"vectors?", sort="vector"),
    Phrase(r"events?", ("event",)),
    Phrase(r"functions?|maps?|mappings?", sort="function"),
    Phrase(r"(hypothesis )?class(es)?|sets?|famil(y|ies)|collections?", sort="set"),
    Phrase(r"rvs?", ("random",)),
    Phrase(r"sequences?|variables?|points?|quantit(y|ies)|values?|index|indices"),
)

#: Nouns that say what a symbol is for, and leave it free within its range.
ROLES = (
    Phrase(
        r"numbers?(?= of )|(sample|batch|minibatch) size|(time )?horizon|dimension",
        ("role", "constant role"),
        "integer",
        NONNEGATIVE,
        POSITIVE,
    ),
    Phrase(r"((success|failure|conditional) )?probabilit(y|ies)", ("role",), each=UNIT_INTERVAL),
    Phrase(
        r"(noise )?(standard deviation|variance)", ("role", "constant role"), "scalar", NONNEGATIVE, POSITIVE
    ),
    Phrase(
        r"step ?sizes?|learning rates?|radius|temperature|bandwidth|tolerance|width|scale|rate|odds|margin"
        r"|regulari[sz]ation (parameter|strength|weight|constant|coefficient)"
        r"|penalty|curvature|condition number",
        ("role", "constant role"),
        usually=POSITIVE,
    ),
    Phrase(
        r"((momentum|smoothness|discount|confidence|decay|lipschitz|scale) )?"
        r"(parameter|factor|constant|coefficient|level)s?|threshold|momentum|accuracy|edges?|offset",
        ("role", "constant role"),
    ),
    Phrase(r"indicators?( variables?)?|bits?", each=relation(SLOT, "in", Bracket("{}", (ZERO, ONE)))),
    Phrase(r"(binary |class |true )?labels?", ("label",)),
    Phrase(r"(weight|feature|parameter|input|score) vectors?", ("role",), "vector"),
    Phrase(r"(design|data|weight|loss) matri(x|ces)", ("role",), "matrix"),
    Phrase(r"feature maps?|loss functions?", ("role",), "function"),
    Phrase(
        r"(score|logit|weight|input|output|feature|example|target|response|prediction|observation|activation"
        r"|gradient|comparator|multiplier|reward|vote|estimator|layer|data point)s?|loss(es)?"
        r"|data|design|bias",
        ("role",),
    ),
)
#: These may stand before a role.
ROLE_ADJECTIVES = "current|final|initial|training|test|predicted"

#: These may follow "with", to introduce a further symbol.
ATTRIBUTES = (
    r"(an? )?((positive|non ?negative|real) )?(labels?|step size|learning rate|curvature|parameters?|radius"
    r"|weights?|entries|coefficients?|constants?|numbers?|integers?|vectors?|scores?|logits)"
)

_WITH = r"((each|both|all) )?(with|having|of|has|have|and) (a |an |the )?(common |same |finite )?"
_LYING = r"((that|which) )?((lies?|lying|bounded|valued|(with|tak(es?|ing)) values) )?"

#: After a noun or a symbol, or after "is".
COMPLEMENTS = (
    Phrase(r"with (coordinates|entries|components) S( (and|,) S)*"),
    Phrase(r"(with|taking|takes) finitely many values"),
    Phrase(_WITH + r"(zero mean|mean (zero|0))", ("centred",)),
    Phrase(_WITH + r"(unit variance|variance (one|1))", ("random", "unit variance")),
    Phrase(_WITH + r"(mean|expectation|expected value) #", ("random", "mean")),
    Phrase(_WITH + r"variance #", ("random", "variance")),
    Phrase(_WITH + r"standard deviation #", ("random", "deviation")),
    Phrase(r"(with|of|has|have|and) finite (mean|variance|expectation|(second |fourth )?moment)s?"),
    Phrase(_WITH + r"(unit (norm|length)|(norm|length) (one|1))", ("unit",), "vector"),
    Phrase(_WITH + r"positive entries", each=POSITIVE),
    Phrase(_WITH + r"non ?negative entries", each=NONNEGATIVE),
    Phrase(_LYING + r"in the (probability )?simplex", ("simplex",), "vector", NONNEGATIVE),
    Phrase(r"((that|which|and) )?(sums?|summing|add up|adding up) to (one|1)", ("simplex",)),
    Phrase(
        _LYING + r"((in|within) the unit interval|between (0|zero) and (1|one))"
        r"|never leaves the unit interval",
        each=UNIT_INTERVAL,
    ),
    Phrase(_LYING + r"(in|within) #", ("within",)),
    Phrase(_LYING + r"(strictly )?between # and #", ("between",)),
    Phrase(r"(bounded (above )?by|at most|no (more|larger|greater) than) #", ("at most",)),
    Phrase(r"(bounded below by|at least|no (less|smaller) than) #", ("at least",)),
    Phrase(r"plus or minus (one|1)", each=SIGN),
    Phrase(r"almost surely|with probability (one|1)"),
)
