"""The English that the reader knows. A word that is not here is never taken to be harmless."""

import re
from functools import lru_cache


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = word_set(
    """a an the any each every all some its their our this these those two three both another"""
)
PREPOSITIONS = word_set(
    """of for in on at to with from by over under between among across along into onto per about after
    before during through within without against around than via as"""
)
COPULAS = word_set(
    """be is are being denote denotes represent represents stands has have having takes take taking"""
)

GRAMMAR = (
    DETERMINERS
    | PREPOSITIONS
    | COPULAS
    | word_set(
        """and or but so then thus hence therefore we us you it they one that which who whose what how why
    there here now also too again just simply only still already always if when where while since
    because let can could may might will would shall should must do does did done was were been had
    not no nor more most less other such same very well out up down off together first second third
    last next final finally following above below ie eg namely indeed moreover furthermore similarly
    likewise however instead yet once twice either both them itself whenever provided given way much
    many few several further even else let's we'll we've it's"""
    )
)

#: Words that say what is being done, or name a quantity without constraining it.
PLAIN = word_set(
    """absorb accuracy act action activation adaboost adam add additional additive affine again aim
    algebra algorithm alternative alternatively altogether am amount analysis answer apply approach
    arbitrary argument arithmetic arm arrival arrive assertion assume attention autoencoder average
    back background backpropagation backward bagging bandit basic batch bayes became become begin
    beginning behave bernstein bias binomial bookkeeping boosting bottom bound bounding bracket
    bregman calculate calculation calculus call came cancel cancelling cantelli capacity capture carry
    case cauchy center centre centroid chain change chapter cheap chebyshev check chernoff choose
    chord chosen claim class classes classical classification classifier classify clearly closed
    cluster code coefficient coin collect column combine come common compact comparator compare
    complete complexity component computation compute computing concentration conclude conclusion
    confidence consequence consequently consider constant contain continue control convenient
    convolution coordinate corollary cosine cost costly count course covariance cross cubic current
    curvature curve data dataset decay decompose decomposition decrease define definition degree
    denominator density depend derivation derivative derive descent describe design determinant
    deviation dice die difference different differentiate dimension dimensional direct direction
    directly discount discounted distance distribution divergence divide dominate dominates dot drop
    dropout dropping earlier easier easiest easily easy edge effective efficient element elementary
    embedding empirical empty encode end ensemble entries entropy entry episode epoch equal equality
    equation equivalent equivalently error establish estimate estimator euler evaluate exactly example
    excess exercise expand expansion expectation expected expert explicit explicitly exponent
    exponential exponentiate exponentiating express expression extra fact factor failure fair fall
    familiar famous feature fenchel figure final find finite finitely fit fitted fitting five fix
    fixed flip fold follow form formula formulae forward four fraction free frobenius front fubini
    function gain gather gave general generalisation generalization generally generating generic
    geometric get getting give gives gm go goal gradient graph group grow growth half hand handy hard
    harmonic head held hessian hidden hinge hoeffding hold holder horizon huber hyperbolic
    hyperparameter hypotheses hypothesis hôpital hölder idea identity immediate immediately implement
    implementation implies imply important increase index indicator indices inequalities inequality
    infimum information initial inner input insert inside instance integral integrate integration
    intercept intermediate introduce introduction invariant inverse isolate item iterate iteration
    itself jacobian jensen keep kept kernel key kl know known kullback label lagrange lagrangian lasso
    later layer lead learn learner learning least leave lecture left leibler leibniz lemma length
    letting level lie likelihood limit line linear linearity linearly little log logarithm logistic
    logit logs look loss losses lower machine main majority make manipulation map mapping margin
    markov massart matrices matrix max maximum mcdiarmid mean measure method middle min minibatch
    minimum minkowski minus mistake model moment momentum move multiplicative multiplier multiplies
    multiply nearest neat need needed neighbor neighbour net network neuron new newton nice node noise
    nonempty nonlinear norm notation note notice number numerator numerically objective observation
    observe observed obtain obtained obviously odds offset often old once online operation outer
    output outside overall overflow own pac pair parameter part partial particular parts pascal pass
    payoff pca penalty per perceptron pick picture pinsker plane plot plug plugging plus point policy
    polynomial population posterior power practice pre preactivation precisely precision predict
    predicted prediction predictor preliminary previous principal prior probability problem produce
    product proof propagate properties property proposition prove pull purpose put putting pythagoras
    quadratic quantities quantity query question quick quickly quotient radius raise ramp rate ratio
    read reader real rearrange rearrangement rearranging reason recall recap recursion reduce regard
    regression regret regroup regularisation regularised regulariser regularization regularized
    regularizer relation relu rely remain remaining remark remember repeatedly replace rescale
    rescaled residual respect response rest result return review reward rewrite rewritten ridge right
    rise risk root round routine row rule run sample sandwich satisfies satisfy sauer say scalar scale
    scaling schwarz score section see seen send sequence series set setting setup several sgd shared
    shatter shift shifting short show shown shrink side sigmoid signal similarity simple simplified
    simplifies simplify single situation size slope softmax softplus space special split spread square
    squared squaring stability stable standard start state statement stay step stirling
    straightforward strength strong student subadditive substitute substitution subtract success
    successes sum summarise summarize summed summing supervised suppose supremum surrogate svm table
    tail take taken talagrand tangent tanh target taylor telescope telescoping tell temperature ten
    term test textbook themselves theorem theory thing think three threshold thrice throughout time
    times today token tolerance tool top toss total trace tradeoff train training transform
    transformation transpose treat tree trial triangle trick trivial true try turn turned twice two
    unfold union unroll unstable unsupervised update upper upshot usage use used useful usual value
    valued variable variance variant various vc vector verifies verify version vertex vertices view
    vote waiting weak week weight well whole width work write written yield young"""
)

#: Words that state a property or single out a special object. Unless a pattern explains one, it raises a
#: doubt.
_LOADED = re.compile(
    r"""(minimi[sz]|maximi[sz]|optim[au]|stationar|orthogonal|orthonormal|perpendicular|eigen|singular
    |normali[sz](?!er|ing)|standardi[sz]|whiten|cent(e?red|ering|ring)|symmetr|definite|semidefinite
    |idempoten|project|unitar|rotation|permutation|stochastic|convex|concav|lipschitz|monoton
    |increasing|decreasing|nonincreas|nondecreas|independen|uncorrelat|correlated|unbiased|separab
    |realizab|realisab|misclassif|correctly|incorrectly|feasib|converge[sd]|sufficiently|approximat
    |asymptotic|neglig|neglect|ignor|roughly|sorted|ordered|distinct|disjoint|exclusive|positiv
    |negativ|nonnegativ|nonzero|invertib|diagonal|triangular|gaussian|subgaussian|bernoulli
    |rademacher|uniform|isotropic|martingale|constrain|restrict|initiali[sz]|smallest|largest
    |closest|nearest|boolean|modul[ou]|quaternion|noncommut|homogene|periodic|conjugate|equilibri
    |interpolat|saddle|critical|vanish|balanced|clipp|truncat|rescal).*|best|worst|unit|zero|zeros
    |binary|bit|bits|base|iid|psd|wlog|generality|normal|smooth|small|large|tiny|close|enough|odd
    |prime|complex|integer|integers|hot|simplex|sphere|ball|interval|solution|solves|sign|signs|dual
    |assumption|assumptions|condition|conditions|conditioned|conditional|convention|regime|exceed
    |exceeds|greater|smaller|larger|bigger|never|bounded|equally|identical|identically|contradiction
    |parallel|opposite|tight|attained|achieved|attains|achieves|median|wrongly""",
    re.VERBOSE,
)
#: In a description these tie a symbol to others: "its mean", "the gradient". Elsewhere they are harmless.
DERIVED = word_set(
    """mean average sum product difference ratio quotient derivative gradient subgradient hessian
    jacobian norm length distance maximum minimum max min supremum infimum inverse transpose root
    square logarithm log expectation expected limit bound upper lower residual total centroid centre
    center midpoint complement remainder trace determinant rank covariance gram laplacian density
    distribution copy same equal its their corresponding resulting iterate estimate estimator kernel
    entropy divergence sigmoid softmax relu linear affine quadratic even next new updated result angle"""
)
#: A sentence with one of these may lay down a hypothesis without naming a symbol.
SUPPOSING = word_set(
    """assume assumes assumed assuming suppose supposing wlog generality henceforth restrict"""
)
ASSUMING = SUPPOSING | word_set("always throughout convention require requires required")
#: The sentence does not vouch for its formulas.
DISOWNING = re.compile(
    r"\b(false|wrong|incorrect\w*|erroneous\w*|mistaken\w*|fallac\w+|tempt\w+|naive\w*|fail(s|ed)?|cannot"
    r"|can't|nor"
    r"|(not|\w+n't|never) (\w+ ){0,2}(true|holds?|valid|correct|right|the case|equal|general|always"
    r"|follow|have|imply"
    r"|write|say|conclude|expect|claim|get|mean|guarantee\w*|#\d+)|#\d+ (\w+ )?(not|\w+n't)|no longer"
    r"|disprove|counterexample|whether|conjectur\w+|would|might|hope\w*|wish\w*|pretend\w*"
    r"|(common|classic|typical|frequent) (mistake|slip|error)s?|mistake (is|to)|misconception|pitfall"
    r"|typo|misprint|bug|absurd|impossible"
    r"|contradict\w*|unless|sometimes|usually|typically|think|believe\w*|guess\w*|heuristic\w*|informal\w*"
    r"|rarely|only (if|when|for)|either #\d+ or|beware|invalid|flawed|bogus|spot|nonsense)\b|\?"
)
ON_AN_EVENT = re.compile(
    r"\b(with \w+ probability|with probability (?!#|at most|less|no more|smaller)|wp|whp|(on|under|in"
    r"|outside) (this|that|the|an?) (\w+ ){0,2}event|in expectation"
    r"|on average|with confidence|in probability|in distribution|in the limit|eventually|infinitely often)\b"
)
SEEKING = re.compile(
    r"\b(solv(e|es|ing)|to (zero|0)|equat(e|ing)|want|wants|(we|you) need(?! only)|requir\w+|suffic\w+"
    r"|ensur\w+"
    r"|in order|goal|seek\w*|(first order|optimality|stationarity|kkt) conditions?|constraints?|subject to"
    r"|(the|this) condition|criterion|until|(check|test) (if|whether)|said to|we say|roots? of|find (the"
    r"|an?|all) \w+ #\d+)\b"
)
#: Words that often come with an equation which holds only somewhere, or only roughly.
HINTING = re.compile(
    r"\b(solutions?|enough|guarantee|stationary|critical|fixed points?|vanish\w*|balanc\w+|boundary"
    r"|hyperplane|must"
    r"|equations?|system|called|means that|curve|surface|level|up to|order|(cross|meet|intersect|agree"
    r"|coincide)s?"
    r" (where|when|at)|drop\w*|case)\b"
    r"|^(on|at|in|under|near|for|after|upon|once|during) (?!particular|general|fact|turn|short|total"
    r"|summary|addition|words"
    r"|other words|example|instance|the other hand|the same way|the one hand|this way|all|any|every"
    r"|each)[^#,]+ ,"
)
#: Openings after which the suppositions so far may no longer hold.
TURNING = re.compile(
    r"(now|next|otherwise|conversely|instead|alternatively|case|finally|second|in general|more generally"
    r"|on the other hand|in the (\w+ )?case|for the (\w+ )?(case|part|direction|claim|converse)|for general"
    r"|without|dropping|if instead)\b"
)
#: A sentence with one of these comments on the formula before it.
LOOKING_BACK = re.compile(
    r"^(here|where|this|these|that|both|it|note|recall|provided|for|because|since|indeed|\()|"
    r"\b(above|last|previous|preceding|step|steps|line|inequality|equality|used|uses|holds|valid|follows)\b"
)


def _stems(word: str) -> set[str]:
    found = {word, word.removesuffix("'s")}
    for suffix in ("s", "es", "d", "ed", "ing", "ly"):
        if word.endswith(suffix):
            found |= {word.removesuffix(suffix), word.removesuffix(suffix) + "e"}
    return found


@lru_cache(maxsize=20_000)
def is_loaded(word: str) -> bool:
    return word in "<>=≤≥≠∈±" or _LOADED.fullmatch(word) is not None


@lru_cache(maxsize=20_000)
def is_plain(word: str) -> bool:
    if word in GRAMMAR or not word[0].isalpha() or (len(word) == 1 and word.isascii()):
        return not is_loaded(word)
    return not is_loaded(word) and not _stems(word).isdisjoint(PLAIN)


def is_derived(word: str) -> bool:
    return word in DERIVED or word.removesuffix("s") in DERIVED


def is_foreign(words: list[str]) -> bool:
    """Whether too few of the words are known for the reader to tell what they say."""
    spoken = [word for word in words if word.isalpha() and (len(word) > 1 or not word.isascii())]
    known = sum(word in GRAMMAR or is_plain(word) or is_loaded(word) or is_derived(word) for word in spoken)
    return 2 * known < len(spoken)
