"""The ranges that words stand for, and what the words that were not understood may bear on."""

import re
from fractions import Fraction

from derivations.syntax.formulas.tree import Add, Bracket, Chain, Mark, Node, Number, Relation

SLOT = Mark("slot")
ZERO, ONE = Number(Fraction(0)), Number(Fraction(1))
MINUS_ONE = Add(("-",), (ONE,))


def relation(left: Node, kind: str, right: Node) -> Chain:
    return Chain((left, right), (Relation(kind),))


SIGN = relation(SLOT, "in", Bracket("{}", (MINUS_ONE, ONE)))
UNIT_INTERVAL = relation(SLOT, "in", Bracket("[]", (ZERO, ONE)))
POSITIVE, NONNEGATIVE = relation(SLOT, "gt", ZERO), relation(SLOT, "ge", ZERO)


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
