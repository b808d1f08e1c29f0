"""The phrases that the reader understands in the description of a symbol. A new one is one line here."""

import re
from fractions import Fraction
from typing import NamedTuple

from derivations.notes.context.facts import Sort
from derivations.syntax.formulas.tree import Add, Bracket, Chain, Mark, Node, Number, Relation

SLOT = Mark("slot")
ZERO, ONE = Number(Fraction(0)), Number(Fraction(1))
MINUS_ONE = Add(("-",), (ONE,))


def relation(left: Node, kind: str, right: Node) -> Chain:
    return Chain((left, right), (Relation(kind),))


SIGN = relation(SLOT, "in", Bracket("{}", (MINUS_ONE, ONE)))
UNIT_INTERVAL = relation(SLOT, "in", Bracket("[]", (ZERO, ONE)))
POSITIVE, NONNEGATIVE = relation(SLOT, "gt", ZERO), relation(SLOT, "ge", ZERO)


class Phrase(NamedTuple):
    #: Each `#` stands for a formula, which becomes an argument of the properties.
    pattern: str
    words: tuple[str, ...] = ()
    sort: Sort | None = None
    #: What holds of each value, and what is merely customary.
    each: Node | None = None
    usually: Node | None = None


_RANDOM = r"(random (variables?|signs?|quantit\w+|numbers?)|rvs?|random|variables?)"

#: Longer phrases come first: each takes its words away from the later ones.
PHRASES = (
    Phrase(
        r"(not necessarily|possibly non|possibly|need not be) \w+( semi)?( ?definite)?( distributed)?",
        ("arbitrary",),
    ),
    Phrase(r"arbitrary|any|general|generic", ("arbitrary",)),
    Phrase(r"negative log( likelihood)?|standard inner product|euclidean|mean squared|least squares"),
    Phrase(r"with (coordinates|entries|components|elements)( #| and| ,)*"),
    Phrase(
        r"(with|taking|takes) finitely many values|finitely valued|discrete|(with|of) finite \w+( moments?)?"
    ),
    Phrase(r"(symmetric )?(and )?positive semi ?definite|psd", ("symmetric", "semidefinite"), "matrix"),
    Phrase(r"(symmetric )?(and )?positive definite", ("symmetric", "definite"), "matrix"),
    Phrase(r"symmetric(?! (random|about|around|distribution|noise))", ("symmetric",)),
    Phrase(r"orthogonal matri\w+", ("orthogonal",), "matrix"),
    Phrase(r"identity( matrix)?(?! (function|map))", ("identity",), "matrix"),
    Phrase(r"invertible|non ?singular", ("invertible",)),
    Phrase(r"diagonal matri\w+", ("diagonal", "symmetric"), "matrix"),
    Phrase(r"square matri\w+|square$", ("square",), "matrix"),
    Phrase(r"unit vectors?|(of |with )?(unit (norm|length)|(norm|length) (one|1))", ("unit",), "vector"),
    Phrase(r"probability vectors?|(in )?the (probability )?simplex", ("simplex",), "vector", NONNEGATIVE),
    Phrase(r"(that |which |and )?(sum|sums|summing|add up|adding up) to (one|1)", ("simplex",)),
    Phrase(
        rf"rademacher( signs?| {_RANDOM})?|(uniform(ly)? )?random signs?", ("random", "rademacher"), each=SIGN
    ),
    Phrase(r"standard (normal|gaussian)s?", ("random", "standard normal")),
    Phrase(
        r"(?<!sub )(gaussian|normal)(ly distributed)?(?! (vector|equation|parameter|kernel|width|direction))",
        ("random", "gaussian"),
    ),
    Phrase(
        r"bernoulli( \w+){0,2} with (parameter|mean|success probability) #|bernoulli \( # \)",
        ("random", "bernoulli"),
    ),
    Phrase(r"uniform(ly distributed)?( random variables?)? (on|in|over) #", ("random", "uniform")),
    Phrase(
        r"iid|independent(ly)? (and |, )?identically distributed|independent copies",
        ("random", "independent", "identical"),
    ),
    Phrase(r"(mutually )?independent(?! of)", ("random", "independent")),
    Phrase(r"uncorrelated(?! with)", ("random", "uncorrelated")),
    Phrase(r"(with |of )?(zero mean|mean zero|mean 0)|cent(e)?red", ("centred",)),
    Phrase(r"(with |of )?(unit variance|variance (one|1))", ("random", "unit variance")),
    Phrase(r"(with |of |and )?(common |finite )?(mean|expectation|expected value) #", ("random", "mean")),
    Phrase(r"(with |of |and )?(common |finite )?variance #", ("random", "variance")),
    Phrase(r"(with |of |and )?standard deviation #", ("random", "deviation")),
    Phrase(r"random vectors?", ("random",), "vector"),
    Phrase(r"random (variables?|quantit\w+)|rvs?|random", ("random",)),
    Phrase(r"(square )?integrable|measurable|(twice |continuously |infinitely )*differentiable|continuous"),
    Phrase(r"# strongly convex", ("strongly convex",), "function"),
    Phrase(r"# lipschitz( continuous)?|lipschitz( continuous)? with constant #", ("lipschitz",), "function"),
    Phrase(r"# smooth", ("smooth",), "function"),
    Phrase(r"strictly convex(?! (set|comb|subset|hull))", ("convex", "strictly"), "function"),
    Phrase(r"convex(?! (set|comb|subset|hull|body|domain))", ("convex",), "function"),
    Phrase(r"concave", ("concave",), "function"),
    Phrase(r"(monotone |monotonically )?non ?increasing|(monotone |strictly )?decreasing", ("decreasing",)),
    Phrase(r"(monotone |monotonically )?non ?decreasing|(monotone |strictly )?increasing", ("increasing",)),
    Phrase(r"bounded(?! (by|above|below|away|in|between))", ("bounded",)),
    Phrase(r"(bounded |valued |lying |lies |lie |values )?(in|within) #|# valued", ("within",)),
    Phrase(r"(strictly )?between # and #", ("between",)),
    Phrase(r"(bounded (above )?by|at most|no (more|larger|greater) than) #", ("at most",)),
    Phrase(r"(bounded below by|at least|no (less|smaller) than) #", ("at least",)),
    Phrase(r"(in|never leaves|within) the unit interval|between (0|zero) and (1|one)", each=UNIT_INTERVAL),
    Phrase(r"plus or minus (one|1)", each=SIGN),
    Phrase(r"non ?negative", each=NONNEGATIVE),
    Phrase(r"non ?positive", each=relation(SLOT, "le", ZERO)),
    Phrase(r"non ?zero", ("nonzero",)),
    Phrase(r"(strictly )?positive(?! (class|label|example|part|root|point|rate))", each=POSITIVE),
    Phrase(
        r"(strictly )?negative(?= (numbers?|reals?|constants?|scalars?|integers?|and)|$)",
        each=relation(SLOT, "lt", ZERO),
    ),
    Phrase(r"natural numbers?", sort="integer", each=NONNEGATIVE, usually=POSITIVE),
    Phrase(r"integers?|whole numbers?", sort="integer"),
    Phrase(
        r"(?<!average )(?<!expected )(?<!condition )numbers?(?= of)|(sample|batch|minibatch) size"
        r"|(?<!effective )(horizon|dimension)",
        ("role",),
        "integer",
        NONNEGATIVE,
        POSITIVE,
    ),
    Phrase(r"(?<!log )probabilit(y|ies)(?= of| that|$)", ("role",), each=UNIT_INTERVAL),
    Phrase(r"(?<!log )(standard deviation|variance)$", ("role",), "scalar", NONNEGATIVE, POSITIVE),
    Phrase(
        r"step ?size|learning rate|radius|temperature|bandwidth|tolerance|width|scale|rate|odds",
        ("role",),
        usually=POSITIVE,
    ),
    Phrase(r"regulari[sz]ation( \w+)?|margin|distance|penalty", ("role",), usually=POSITIVE),
    Phrase(r"(binary |class )?labels?", ("label",)),
    Phrase(r"(real|scalar) valued|real(?= (\w+ )?(vector|matri|function|sequence|random))", ("real",)),
    Phrase(r"reals?( numbers?)?|scalars?|numbers?", ("real",), "scalar"),
    Phrase(r"constants?|deterministic|non ?random", ("constant",)),
    Phrase(r"# matri\w+", ("shaped",), "matrix"),
    Phrase(r"# dimensional( \w+)? vectors?", ("shaped",), "vector"),
    Phrase(r"matri(x|ces)", sort="matrix"),
    Phrase(r"(column )?vectors?", sort="vector"),
    Phrase(r"indicators?( variables?)?|flags?|bits?", each=relation(SLOT, "in", Bracket("{}", (ZERO, ONE)))),
    Phrase(r"events?", ("event",)),
    Phrase(r"functions?|maps?|mappings?", sort="function"),
    Phrase(r"(hypothesis )?class(es)?|sets?|famil(y|ies)|collection", sort="set"),
    Phrase(
        r"sequences?|finite|non ?empty|fixed|given|two|three|some|all|every|each|other|variables?|points?"
        r"|both"
    ),
)

COMPILED = tuple(
    (re.compile(r"(?<![\w#])(?:" + phrase.pattern.replace("#", r"#\d+") + r")(?!\w)"), phrase)
    for phrase in PHRASES
)

#: Loaded words that can matter only to some steps, and the property that each may merely recall.
TOPICS = (
    (
        re.compile(r"complex|boolean|field|(semi)?ring|tropical|modul[ou].*|quaternion.*|noncommut.*"),
        "kind",
        "",
    ),
    (re.compile(r"bits?|base"), "base", ""),
    (re.compile(r"convex.*"), "function", "convex"),
    (re.compile(r"concav.*"), "function", "concave"),
    (re.compile(r"lipschitz.*"), "function", "lipschitz"),
    (re.compile(r"smooth|monoton.*|(non)?(in|de)creasing|periodic"), "function", ""),
    (re.compile(r"independen.*"), "random", "independent"),
    (re.compile(r"rademacher"), "random", "rademacher"),
    (re.compile(r"symmetry"), "array", "symmetric"),
    (
        re.compile(r"(un)?correlat.*|unbiased|(sub)?gaussian.*|normal|bernoulli|martingale|iid|stochastic"),
        "random",
        "",
    ),
    (
        re.compile(r"ortho.*|eigen.*|singular|(semi)?definite|psd|diagonal|invertib.*|project.*|triangular"),
        "array",
        "",
    ),
    (re.compile(r"positiv.*|nonnegativ.*|nonzero"), "sign", ""),
    (re.compile(r"normali[sz].*|unit|simplex|sphere|ball|hot|sorted|ordered"), "array", ""),
    (
        re.compile(
            r"(minimi[sz]|maximi[sz]|optim[au]|stationar|converge|constrain|misclassif|separab|attain"
            r"|achiev).*"
            r"|best|worst|smallest|largest|closest|nearest|solution|solves|tight|dual|correctly|critical"
            r"|greater|smaller|larger|bigger|exceeds?|never|bounded|conditional"
        ),
        "lopsided",
        "",
    ),
)
#: Loaded words that are harmless in these phrases.
IDIOMS = re.compile(
    r"negative (log|gradient|of|entropy|sign)|(minus|plus|the|a|its) signs?\b|signs? (flips?|changes?)"
    r"|triangle|(one|a|per|each|the) unit(?! (int|var|vec|nor|len|sph|ball|circ))"
    r"|(positive|negative) (class|label|example)s?|binary (classif\w+|cross|entropy|logistic)|base case"
    r"|bounded(?! (by|above|below|in|between|away|within))"
    r"|same units|zero one|interval #|binary (feature|variable|label|outcome|target|input)s? #"
    r"|hidden units?|(vector|mean|random|receptive|the|this) field(?! (with|of (order|char|two|size)))"
    r"|(not necessarily|need not be) (positive )?\w+"
    r"|maximum likelihood|gaussian (kernel|density|integral|tails?)|(any|every|all) (real )?base"
    r"|(two|these|both|three) (assumptions|conditions|hypotheses)"
)
