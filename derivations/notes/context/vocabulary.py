"""The English that the reader knows. A word that is not here is never taken to be harmless."""

import re
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = _words("a an the any each every all some its their our this these those two three both another")
PREPOSITIONS = _words(
    "of for in on at to with from by over under between among across along into onto per about after before"
    " during through within without against around than via as"
)
COPULAS = _words("be is are being denote denotes represent represents stands has have having takes take taking")

GRAMMAR = DETERMINERS | PREPOSITIONS | COPULAS | _words(
    """and or but so then thus hence therefore we us you it they one that which who whose what how why there here
    now also too again just simply only still already always if when where while since because let can could may
    might will would shall should must do does did done was were been had not no nor more most less other such
    same very well out up down off together first second third last next final finally following above below
    ie eg namely indeed moreover furthermore similarly likewise however instead yet once twice either both
    them itself whenever provided given way much many few several further even else let's we'll we've it's"""
)

#: Words that say what is being done, or name a quantity without constraining it.
PLAIN = _words(
    """add apply arrive become begin bound call carry cancel change check claim collect combine compare complete
    compute calculate conclude consider contain continue define definition depend derive derivation describe
    differentiate divide drop establish evaluate expand expansion exponentiate express expression factor find fix
    follow form formula gather get give go group hold identity imply implies inequality inequalities insert
    integrate introduce know lead lemma lie look make mean move multiply multiplies need note notice observe obtain
    pick plug produce proof prove pull put read rearrange recall reduce regroup remember replace rest rewrite
    rewritten run satisfy satisfies say see seen set show shown simplify simplifies simplified split start state
    substitute substitution subtract suppose assume take taken tell theorem try turn use verify verifies work write
    written yield choose chosen corollary proposition fact remark example result estimate rule chain product
    quotient power square root logarithm log exponential exponent side left right hand line step term sum
    difference ratio fraction numerator denominator bracket algebra calculation computation calculus elementary
    basic simple useful standard usual familiar classical known easy easily direct directly quick short little
    straightforward clearly obviously immediately exactly precisely explicit explicitly general generally
    particular key main important handy convenient often later earlier repeatedly throughout tool trick analysis
    argument method approach idea lecture section chapter course exercise equation equality relation property
    properties upper lower derivative gradient hessian partial respect limit series geometric arithmetic taylor
    cauchy schwarz jensen markov chebyshev chernoff hoeffding young triangle bernstein bayes linearity expectation
    expected variance moment tail union number real scalar vector matrix matrices function variable value
    constant parameter hyperparameter coefficient quantity quantities point pair element entry entries coordinate
    component index indices dimension size length input output feature weight bias intercept slope offset shift
    score logit margin target response prediction predicted predictor observation observed sample data dataset
    training test instance loss losses cost objective error risk regret reward penalty regulariser regularizer
    regularisation regularization strength rate learning temperature scale threshold tolerance accuracy confidence
    level radius width horizon round iteration iterate epoch time trial success successes failure update mistake
    count class classes hypothesis hypotheses model learner algorithm classifier comparator direction odds
    likelihood activation layer network neuron hidden preactivation pre sigmoid logistic softmax softplus tanh relu
    hinge ramp huber squared quadratic cubic polynomial cross entropy kernel distance inner dot norm regression
    ridge least descent momentum decay discount design residual noise signal query key embedding token item
    expert arm action vertex vertices node edge graph degree cluster plane space line curve curvature surrogate
    multiplicative additive current new old initial previous single fixed arbitrary free generic whole total
    finite finitely nonempty empty valued dimensional column row batch minibatch machine label probability
    decomposition decompose recursion unroll telescope telescoping closed tangent chord hyperbolic binomial
    numerically stable stability overflow twice half times plus minus equal equivalently consequently altogether
    overall putting getting letting summing dropping setting plugging cancelling case part thing reason answer
    1 2 3 4 0
    integration integral parts average mean maximum minimum max min supremum infimum density distribution covariance
    trace determinant inverse transpose jacobian divergence information likelihood posterior prior estimator
    deviation spread bias tradeoff generating perceptron boosting adaboost bagging dropout attention convolution
    backpropagation backward forward pass propagate autoencoder principal pca svm lasso newton adam sgd online
    bandit weak strong vote majority ensemble tree neighbour neighbor nearest centroid centre center cosine
    similarity harmonic precision coin toss flip die dice fair head pinsker hölder holder minkowski cantelli
    mcdiarmid talagrand massart sauer stirling pascal euler frobenius pythagoras fubini lagrange lagrangian
    multiplier hôpital leibniz fenchel bregman kullback leibler kl am gm concentration bounding upshot earlier
    gives gave known familiar famous well textbook routine immediate trivial quickly easy easier easiest hard
    neat nice cheap costly compact alternative alternatively equivalent twice again once back front top bottom
    inside outside outer middle end beginning front remain remaining leave left keep kept turn turned become
    became come came think regard view treat rely plus extra additional common shared several various different
    own itself themselves two three four five ten per amount measure control capture encode summarise summarize
    absorb isolate unfold fold raise exponentiating squaring scaling shifting rescale rescaled invariant linear affine
    linearly nonlinear log logs subadditive sandwich dominate dominates indicator penalty regularised regularized
    effective final initial intermediate overall net expected empirical population true generalisation generalization
    excess complexity capacity growth shatter dimension vc pac learn learning train fit fitted fitting predict
    classify classification supervised unsupervised practice theory course student reader today week recap review
    background notation preliminary introduction goal aim purpose question problem setting setup situation picture
    figure table plot code implement implementation compute computing efficient stable unstable waiting arrival
    return payoff value state policy discounted episode sequence element scalar gain grow shrink decay decrease
    increase rise fall drop stay behave act send map mapping transform transformation operation formula formulae
    rearranging rearrangement manipulation bookkeeping consequence conclusion statement assertion version variant
    instance special familiar useful use used usage need needed obtain obtained hold held twice thrice sum summed"""
)

#: Words that state a property or single out a special object. Unless a pattern explains one, it raises a doubt.
_LOADED = re.compile(
    r"""(minimi[sz]|maximi[sz]|optim[au]|stationar|orthogonal|orthonormal|perpendicular|eigen|singular|normali[sz](?!er|ing)
    |standardi[sz]|whiten|cent(e?red|ering|ring)|symmetr|definite|semidefinite|idempoten|project|unitar|rotation
    |permutation|stochastic|convex|concav|lipschitz|monoton|increasing|decreasing|nonincreas|nondecreas|independen
    |uncorrelat|correlated|unbiased|separab|realizab|realisab|misclassif|correctly|incorrectly|feasib|converge[sd]
    |sufficiently|approximat|asymptotic|neglig|neglect|ignor|roughly|sorted|ordered|distinct|disjoint|exclusive
    |positiv|negativ|nonnegativ|nonzero|invertib|diagonal|triangular|gaussian|subgaussian|bernoulli|rademacher
    |uniform|isotropic|martingale|constrain|restrict|initiali[sz]|smallest|largest|closest|nearest|boolean|modul[ou]
    |quaternion|noncommut|homogene|periodic|conjugate|equilibri|interpolat|saddle|critical|vanish|balanced|clipp|truncat|rescal).*
    |best|worst|unit|zero|zeros|binary|bit|bits|base|iid|psd|wlog|generality|normal|smooth|small|large|tiny|close
    |enough|odd|prime|complex|integer|integers|hot|simplex|sphere|ball|interval|solution|solves|sign|signs|dual
    |assumption|assumptions|condition|conditions|conditioned|conditional|convention|regime|exceed|exceeds|greater
    |smaller|larger|bigger|never|bounded|equally|identical|identically|contradiction|parallel|opposite|tight
    |attained|achieved|attains|achieves|median|wrongly""",
    re.VERBOSE,
)
#: In a description these tie a symbol to others: "its mean", "the gradient". Elsewhere they are harmless.
DERIVED = _words(
    """mean average sum product difference ratio quotient derivative gradient subgradient hessian jacobian norm length
    distance maximum minimum max min supremum infimum inverse transpose root square logarithm log expectation
    expected limit bound upper lower residual total centroid centre center midpoint complement remainder trace
    determinant rank covariance gram laplacian density distribution copy same equal its their corresponding
    resulting iterate estimate estimator kernel entropy divergence sigmoid softmax relu linear affine quadratic
    even next new updated result angle"""
)
#: A sentence with one of these may lay down a hypothesis without naming a symbol.
ASSUMING = _words(
    "assume assumes assumed assuming suppose supposing wlog generality always throughout henceforth restrict"
    " convention require requires required"
)
#: The sentence does not vouch for its formulas.
DISOWNING = re.compile(
    r"\b(false|wrong|incorrect\w*|erroneous\w*|mistaken\w*|fallac\w+|tempt\w+|naive\w*|fail(s|ed)?|cannot|can't|nor"
    r"|(not|\w+n't|never) (\w+ ){0,2}(true|holds?|valid|correct|right|the case|equal|general|always|follow|have|imply"
    r"|write|say|conclude|expect|claim|get|mean|guarantee\w*|#\d+)|#\d+ (\w+ )?(not|\w+n't)|no longer|disprove|counterexample|whether|conjectur\w+|would|might|hope\w*|wish\w*|pretend\w*"
    r"|(common|classic|typical|frequent) (mistake|slip|error)s?|mistake (is|to)|misconception|pitfall|typo|misprint|bug|absurd|impossible"
    r"|contradict\w*|unless|sometimes|usually|typically|think|believe\w*|guess\w*|heuristic\w*|informal\w*"
    r"|rarely|only (if|when|for)|either #\d+ or|beware|invalid|flawed|bogus|spot|nonsense)\b|\?"
)
ON_AN_EVENT = re.compile(
    r"\b(with \w+ probability|with probability (?!#)|wp|whp|(on|under|in|outside) (this|that|the|an?) (\w+ ){0,2}event|in expectation"
    r"|on average|with confidence|in probability|in distribution|in the limit|eventually|infinitely often)\b"
)
SEEKING = re.compile(
    r"\b(solv(e|es|ing)|to (zero|0)|equat(e|ing)|want|wants|(we|you) need(?! only)|requir\w+|suffic\w+|ensur\w+"
    r"|in order|goal|seek\w*|(first order|optimality|stationarity|kkt) conditions?|constraints?|subject to"
    r"|(the|this) condition|criterion|until|(check|test) (if|whether)|said to|we say|roots? of|find (the|an?|all) \w+ #\d+)\b"
)
#: Words that often come with an equation which holds only somewhere, or only roughly.
HINTING = re.compile(
    r"\b(solutions?|enough|guarantee|stationary|critical|fixed points?|vanish\w*|balanc\w+|boundary|hyperplane|must"
    r"|equations?|system|called|means that|curve|surface|level|up to|order|(cross|meet|intersect|agree|coincide)s?"
    r" (where|when|at)|drop\w*|case)\b"
    r"|^(on|at|in|under|near|for|after|upon|once|during) (?!particular|general|fact|turn|short|total|summary|addition|words"
    r"|other words|example|instance|the other hand|the same way|the one hand|this way|all|any|every|each)[^#,]+ ,"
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
    if word in GRAMMAR or not word[0].isalpha() or len(word) == 1 and word.isascii():
        return not is_loaded(word)
    return not is_loaded(word) and not _stems(word).isdisjoint(PLAIN)


def is_derived(word: str) -> bool:
    return word in DERIVED or word.removesuffix("s") in DERIVED


def is_foreign(words: list[str]) -> bool:
    """Whether too few of the words are known for the reader to tell what they say."""
    spoken = [word for word in words if word.isalpha() and (len(word) > 1 or not word.isascii())]
    known = sum(word in GRAMMAR or is_plain(word) or is_loaded(word) or is_derived(word) for word in spoken)
    return 2 * known < len(spoken)
