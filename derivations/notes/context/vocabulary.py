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
GRAMMAR = (
    DETERMINERS
    | PREPOSITIONS
    | word_set("be is are being denote denotes represent represents stands has have having takes take taking")
    | word_set(
        """and or but so then thus hence therefore we us you it they one that which who whose what how why
    there here now also too again just simply only still already always if when where while since
    because let can could may might will would shall should must do does did done was were been had
    not no nor more most less other such same very well out up down off together first second third
    last next final finally following above below ie eg namely indeed moreover furthermore similarly
    likewise however instead yet once twice either both them itself whenever provided given way much
    necessarily many few several further even else let's we'll we've it's"""
    )
)

#: Words that say what is being done, or name a quantity without constraining it.
PLAIN = word_set(
    """abbreviate abbreviation ability able absolute absorb access accuracy act action activation actually
    adaboost adagrad adam adaptive add addition additional additive advantage adversary affine afterwards
    again agent aim algebra algebraic algorithm allow alternative alternatively altogether am amount analyse
    analysis analyze answer antiderivative appear application applied applies apply approach arbitrary
    argument arithmetic arm arrival arrive assertion associativity assume attention autoencoder average
    avoid axis back background backprop backpropagation backward bagging bandit based baseline basic batch
    bayes became become begin beginning behave behavior behaviour bellman bernstein beyond bias bilinearity
    binomial bookkeeping boosting bottom bound bounding bracket bregman brief briefly build calculate
    calculation calculus call came cancel cancellation cancelling cantelli capacity capture carefully carry
    case cauchy center central centre centroid chain chance change chapter cheap chebyshev check chernoff
    choose chord chosen claim class classes classic classical classification classifier classify clear
    clearly closed cluster code coefficient coin collapse collect column combine come comment common commute
    compact comparator compare comparison complete complexity complicated component computation
    computational compute computing concentration concept conclude conclusion concrete confidence confirm
    consequence consequently consider constant construct contain context continue contribute contribution
    control convenience convenient convergence convert convolution coordinate corollary cosine cost costly
    count course covariance covariate create cross crucial cubic cumulant current curvature curve cyclic
    data dataset decay decoder decompose decomposes decomposition decrease deduce deep define definition
    degree denominator density depend derivation derivative derive descent describe design detail
    determinant determine develop development deviation dice die difference different differentiable
    differentiate differentiation difficult dimension dimensional direct direction directly discount
    discounted discuss discussion display distance distribution distributive divergence divide doing
    dominate dominates dot drop dropout dropping duality earlier easier easiest easily easy edge effect
    effective efficiency efficient elegant element elementary elementwise embedding emphasise emphasize
    empirical employ empty encode encoder end ensemble entire entries entropy entry environment episode
    epoch equal equality equation equivalent equivalently error especially essential essentially establish
    estimate estimation estimator euler evaluate everything exactly example excess exercise exhibit expand
    expansion expectation expected expensive experiment expert explain explicit explicitly exploit explore
    exponent exponential exponentiate exponentiating expose express expression extra fact factor factorise
    factorize failure fair fall familiar family famous fast faster feature fenchel figure final finally find
    finish finite finitely fisher fit fitted fitting five fix fixed flip focus fold follow form formal
    formally formula formulae formulate formulation forward four fraction framework free frobenius front
    fubini function fundamental gain gap gather gave general generalisation generalise generalization
    generalize generally generating generic geometric get getting gini give gives gm go goal gradient graph
    great group grow growth half hand handy hard harmonic head hedge held hellinger help helpful hessian
    hidden hinge hoeffding hold holder homework horizon huber hyperbolic hyperparameter hypotheses
    hypothesis hôpital hölder idea identity illustrate image immediate immediately implement implementation
    implies imply importance important improve impurity increase index indicator indices inequalities
    inequality infer infimum information initial inject inner input insert inside insight instance integral
    integrand integrate integration intercept interest interesting intermediate interpret interpretation
    introduce introduction intuition intuitive intuitively invariant inverse invoke involve isolate item
    iterate iteration itself jacobian jensen joint keep kept kernel key khintchine kl know knowledge known
    kullback label lagrange lagrangian laplace lasso lastly later law layer lead leaky learn learner
    learning least leave lecture left leibler leibniz lemma length lengthy lesson letting level lie like
    likelihood limit line linear linearity linearly little local log logarithm logarithmic logistic logit
    logs look loss losses lot lower machine made main majority make manipulate manipulation map mapping
    margin markov massart mathematical mathematics matrices matrix max maximum mcdiarmid mean measure
    mention merely method middle min minibatch minimum minkowski minus mistake model moment momentum move
    multinomial multiple multiplication multiplicative multiplied multiplier multiplies multiply name nat
    natural nearest neat need needed neighbor neighbour nesterov net network neural neuron new newton next
    nice nicely node noise nonempty nonlinear norm normaliser normalizer notation note notice notion number
    numerator numerical numerically objective observation observe observed obtain obtained obvious obviously
    occur odds offset often old once online operation optimisation optimise optimization optimize optimizer
    original outer output outside overall overestimate overfitting overflow own pac pair parameter part
    partial particular partition parts pascal pass pattern payoff pca penalty per perceptron perform
    performance perhaps perplexity pick picture pinsker plane player plot plug plugging plus point poisson
    policy polynomial pooling popular population possible posterior potential power practical practice pre
    preactivation precisely precision predict predicted prediction predictor preliminary previous principal
    principle prior probabilistic probabilities probability problem procedure process produce product proof
    propagate properties property proposition prove provide proximal pull purpose put putting pythagoras
    quadratic quantify quantities quantity query question quick quickly quite quotient radius raise ramp
    rate ratio read reader ready real rearrange rearranged rearrangement rearranging reason recall recap
    recognise recognize recover recurrence recursion rederive reduce reduction reflection regard regression
    regressor regret regroup regularisation regularised regulariser regularization regularized regularizer
    relation relationship relevant relu rely remain remaining remark remarkable remember remove repeat
    repeatedly replace representation rescale rescaled respect respective respectively response
    rest result return reveal review reward rewrite rewritten ridge right rise risk rmsprop root round
    routine routinely row rule run sample sandwich sandwiched satisfies satisfy sauer saw say scalar scale
    scaling schwarz score search section see seen send sense sensitivity sequence series set setting setup
    several sgd shared shatter shift shifting short shorthand show shown shrink side sigmoid signal similar
    similarity simple simpler simplest simplicity simplified simplifies simplify single situation size slide
    slightly slope slow slowly smoothness softmax softplus something space special specific speed split
    spread square squared squaring stability stable standard start state statement statistical statistics
    stay step stirling store story straightforward strategy strength stretch strong structure student study
    subadditive subgradient substitute substitution subtract success successes suggest sum summarise
    summarize summation summed summing supervised suppose supremum surprisingly surrogate svm table tail
    take taken talagrand tangent tanh target task taylor teacher technique tedious telescope telescopes
    telescoping tell temperature ten tensor term test text textbook themselves theorem theoretical theory
    thing think three threshold thrice throughout tidy time times today together token tolerance tool top
    toss total trace tradeoff train training transform transformation transpose treat tree trial triangle
    trick trivial trivially true try turn turned twice two type uncertainty underflow understand unfold
    union unroll unrolling unstable unsupervised update upper upshot usage use used useful usual utility
    validation value valued vanilla variable variance variant variational various vc vector verifies verify
    version vertex vertices view visualize vote waiting warm weak week weight well whole width word work
    worth write written yield young your"""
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
    |interpolat|saddle|critical|vanish|balanced|clipp|truncat|rescal|preprocess|residual).*|scaled|best|worst|unit|zero|zeros
    |binary|bit|bits|base|iid|psd|wlog|generality|normal|smooth|small|large|tiny|close|enough|odd
    |prime|complex|integer|integers|hot|simplex|sphere|ball|interval|solution|solves|sign|signs|dual
    |assumption|assumptions|condition|conditions|conditioned|conditional|convention|regime|exceed
    |exceeds|greater|smaller|larger|bigger|never|bounded|equally|identical|identically|contradiction
    |field|ring|semiring|tropical|parallel|opposite|tight|attained|achieved|attains|achieves|median|wrongly""",
    re.VERBOSE,
)
#: A sentence with one of these may lay down a hypothesis without naming a symbol.
SUPPOSING = word_set(
    """assume assumes assumed assuming suppose supposing wlog generality henceforth restrict"""
)
ASSUMING = SUPPOSING | word_set("always throughout convention require requires required")
#: The sentence does not vouch for its formulas.
DISOWNING = re.compile(
    r"\b(false|wrong|incorrect\w*|erroneous\w*|mistaken\w*|fallac\w+|tempt\w+|naive\w*|fail(s|ed)?"
    r"|(cannot|can't)(?! (beat|exceed|increase|decrease|hurt|grow|improve"
    r"|(be|do) (\w+er|more|less|worse)))|nor"
    r"|(not|\w+n't|never) (\w+ ){0,2}(true|holds?|valid|correct|right|the case|equal|general|always"
    r"|follow|have|imply"
    r"|write|say|conclude|expect|claim|get|mean|guarantee\w*)|no longer"
    r"|disprove|counterexample|whether|conjectur\w+|would|might|hope\w*|wish\w*|pretend\w*"
    r"|(common|classic|typical|frequent) (mistake|slip|error)s?|mistake (is|to)|misconception|pitfall"
    r"|typo|misprint|bug(gy)?|vote|(first|failed) (attempt|try)|absurd|impossible|contradict\w*|unless"
    r"|sometimes|(usually|typically)(?! \w+(ed|en)\b)|think|believe\w*|guess\w*|heuristic\w*|informal\w*"
    r"|rarely|only (if|when|for)|either (#\d+|.* or)|one of (the following|these)|at least one holds"
    r"|(stated|claimed|wrote|writes|claims|said|asserted) (that )?#\d+|errat\w+|(old|earlier) version|resist"
    r"|could(?! (also )?(be )?(re)?writ)|ask(s|ed)?|wonder\w*"
    r"|(students?|friend|colleague|some(one|body)|people|novice|beginner)s? "
    r"(\w+ )?(argu|writ|wrot|claim|reason|comput|sa[yi])\w*"
    r"|beware|invalid|flawed|bogus|spot|nonsense)\b|\?"
)
#: The formulas before or after such a sentence may be wrong on purpose.
WARNING = re.compile(
    r"\b(bogus|flaw\w*|fallac\w+|erroneous\w*|spurious|misconception|pitfall|tempt\w+|faulty|nonsense|absurd"
    r"|(false|wrong|incorrect)(?! (positive|negative|alarm|discovery|label|class|side|predict|answer))"
    r"|(spot|find|locate|explain|where is|common|classic|typical|frequent) (the |an? )?(error|mistake|slip)"
    r"|not (true|correct|right|valid)|(does not|doesn't|fails to) hold|suppose (not|otherwise))\b"
)
#: Such a sentence takes back the formula before it, or asks whether that holds.
RETRACTING = re.compile(
    r"^(oops|whoops|nope|not so|not quite|no [.!]|(right|really|correct|true|agreed) \?)"
    r"|\b(forgot(ten)?|cheat(ed)?|something is (off|amiss)|(cannot|can't) be (right|true|correct)"
    r"|should (read|have been)|(term|factor|sign|constant|exponent|coefficient) (should|is missing))\b"
)
#: After such a sentence the rest of the paragraph, and its list, are set for the reader to judge.
POSING = re.compile(
    r"\b(do|does|did|is|are|can|could|would|which|who)\b[^#]*"
    r"\b(believe|agree|accept|buy|trust|true|holds?|correct|right|valid|ok|okay)\b[^#]*\?"
    r"|\b(decide|determine|say|judge|mark) (whether|which|if)\b[^#]*\b(each|these|following|below)\b"
    r"|\b(clicker|quiz|poll)\b"
)
#: Under such a heading the formulas are set for the reader to judge.
QUIZZING = re.compile(
    r"\b(true or false|exercises?|quiz\w*|homework|^problems|questions?|misconceptions?|pitfalls?|fallac\w+"
    r"|errata|(common|classic|typical|frequent) (mistake|error|slip)s?|spot the|what not|wrong|false proof)\b"
)
ON_AN_EVENT = re.compile(
    r"\b(with \w+ probability|with probability (?!#|at most|less|no more|smaller)|wp|whp|(on|under|in"
    r"|outside) (this|that|the|an?) (\w+ ){0,2}event|in expectation"
    r"|on average|with confidence|in probability|in distribution"
    r"|in the limit(?! #\d+[ .]*$)|eventually|infinitely often)\b"
)
SEEKING = re.compile(
    r"\b(solv(e|es|ing)|to (zero|0)|equat(e|ing)|want|wants|(we|you) need(?! only)|requir\w+|suffic\w+"
    r"|ensur\w+"
    r"|in order|goal|seek\w*|(first order|optimality|stationarity|kkt) conditions?|constraints?|subject to"
    r"|(the|this) condition|criterion|until (\w+ ){0,3}#\d+|as soon as|(are|is) done|how many"
    r"|call [^#:,]+(?= (:|if|when))|(is|are) (tight|attained|sharp) , (that is|ie)"
    r"|(check|test) (if|whether)|said to|we say|roots? of|find (the"
    r"|an?|all) \w+ #\d+)\b"
)
#: Words that often come with an equation which holds only somewhere, or only roughly.
HINTING = re.compile(
    r"\b(solutions?|enough|guarantee|stationary|critical|fixed points?|vanish\w*|balanc\w+|boundary"
    r"|hyperplane|must"
    r"|(last|previous|earlier) (lecture|section|chapter|week)|(by|from) (lemma|theorem|proposition)"
    r"|equations?|system|called|means that|curve|surface|level|up to|order|(cross|meet|intersect|agree"
    r"|coincide)s?"
    r" (where|when|at)|drop(s|ped|ping)?|case)\b"
    r"|^(on|at|in|under|near|for|after|upon|once|during) (?!particular|general|fact|turn|short|total"
    r"|summary|addition|words"
    r"|other words|example|instance|the other hand|the same way|the one hand|this way|all|any|every"
    r"|each)[^#,]+ [,:]"
)
#: The equations that come with these words may be true only up to a term or a factor.
ROUGH = re.compile(
    r"\b(up to (?!#)|absorb\w*|drop(s|ped|ping)?\b(?! (to|by|below|from))"
    r"|ignor\w+|neglect\w*|omit\w*|discard\w*|approximat\w+"
    r"|roughly|modulo|proportional|abus\w+|(to (first|second|leading)|higher|lower) order|rescaling"
    r"|redefin\w+|convention|lineari[sz]\w+|(keep|retain)\w* (\w+ ){0,3}terms?)"
)
#: What comes with these words holds only for some values.
IN_A_REGIME = re.compile(
    r"\b((hid|suppress|ignor|omit|neglect|up to|modulo|absorb)\w* (\w+ ){0,2}(factor|constant)s?"
    r"|neighbou?rhood|vicinity|locally|around (#|zero|the origin)"
    r"|all but|almost (all|every)|for most|infinitely many"
    r"|sufficiently|enough|near|close to (#|\d|zero|one|the (optim|minim|maxim|origin|solut|bound))\w*"
    r"|asymptotic\w*|regime|line to line|from [^#,]+ on(wards?)?(?= ,)"
    r"|(for|when|if|with|once|as|since|because) ([\w#]+ ){0,4}(small|large|tiny|big|huge))\b"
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


def is_foreign(words: list[str]) -> bool:
    """Whether too few of the words are known for the reader to tell what they say."""
    spoken = [word for word in words if word.isalpha() and (len(word) > 1 or not word.isascii())]
    known = sum(word in GRAMMAR or is_plain(word) or is_loaded(word) for word in spoken)
    return 2 * known < len(spoken)
