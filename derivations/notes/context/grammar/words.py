"""The classes of words. English has few function words, so all of them are listed; nouns are not."""

import re

from derivations.notes.context import vocabulary
from derivations.notes.context.vocabulary import word_set

ARTICLES = word_set("a an the its their our this these")
#: The function words that narration may hold.
JOINING = ARTICLES | word_set(
    """of in on at to with from by over under between into onto per about after through around via as along
    across and so then thus hence therefore whence we us you it they one that which here there now also again
    just simply can will shall must do does is are be been being was were has have had it's we'll we've
    let's there's very well out up down off together first second third last next finally following above
    below ie namely indeed moreover furthermore similarly likewise since because them itself how why what
    both two three twice half more once than much like . , : ; ( ) ! [cite]"""
)
_ADVERBS = word_set(
    """clearly obviously trivially equivalently consequently accordingly directly exactly explicitly easily
    immediately precisely lastly"""
)
#: Words that deny, contrast, quantify or set a condition, and words for what is supposed.
_SHIFTING = word_set(
    """not no nor never neither none nothing without except unless but however yet although though whereas
    while despite regardless irrespective whatever whichever whether instead otherwise else other others
    another even still too longer anymore or either if when whenever until all any every each some most
    arbitrary general generally always everywhere elsewhere anywhere whole entire beyond outside same rest
    remaining remainder converse conversely reverse reversed contrary alternatively different new henceforth
    onwards onward case cases assume assumed assuming suppose supposed assumption assumptions hypothesis
    hypotheses condition conditions restriction restrictions requirement premise constraint range domain
    drop dropped dropping remove removed removing relax relaxed lift lifted forget replace replaced replacing
    swap swapped flip flipped change changed allow allowed allowing extend extends extended fail fails false
    negative positive sign signs real reals dependent correlated opposite contradiction"""
)
ALTERNATING = word_set("case cases otherwise conversely instead alternatively else other another")
RENEWING = ALTERNATING | word_set(
    "now henceforth onwards longer anymore any arbitrary new redefine redefined replace replaced reuse forget"
)
_FUNCTION_WORDS = JOINING | _SHIFTING | vocabulary.GRAMMAR
_LEXICAL = word_set(
    "real negative positive sign signs general whole different new same first second next last"
)

#: Verbs for working on a formula. Their -ing forms may open a phrase between a hypothesis and its claim.
WORKING = (
    r"(expand|differentiat|integrat|substitut|plugg|rearrang|simplify|summ|add|subtract|multiply|divid|tak"
    r"|us|apply|combin|collect|complet|squar|compar|unroll|optimi[sz]|minimi[sz]|maximi[sz]|solv|factor)ing"
)
#: A phrase that opens a sentence with one of these may confine it to some circumstances.
CIRCUMSTANTIAL = (
    rf"(?!{WORKING} |to (?!the |an? )|(read|not|writ|insert|putt|sett|lett|choos)ing )"
    r"(in|on|at|to|up|with|under|over|above|below|between|around|along|across|[a-z]+ing)"
)
#: What may follow a relation that is claimed or defines something. Anything else might go on to qualify it.
AFTER_CLAIM = (
    r"[.,;:()!FRX]|\[cite\]|and|so|then|thus|hence|therefore|whence|which|we|by|from|as|since|because|where"
    r"|for|if|when|with|is|are|has|gives|yields|shows|implies|holds|follows|becomes|into"
    r"|to (get|obtain)"
)
#: With these a condition may be set in words.
CONDITIONAL = word_set("for if when whenever provided assuming assume suppose given may")
#: How a clause opens that only tells what the author is doing.
AUTHORIAL = (
    r"((so|hence|thus|now|next|first|then|finally|here|and|in this section|today)( ,)? )*"
    r"((we|let us|let's|we'll|it remains to|you|to)( (will|shall|can|should|now|next|first|then|also))* )?"
    r"(show|prove|derive|compute|calculate|expand|differentiate|integrate|simplify|rearrange|substitute|bound"
    r"|estimate|verify|check|study|analy[sz]e|review|recall|begin|start|turn|continue|conclude|tune|compare"
    r"|sum|finish|see(?= S)|proof|lemma|theorem|definition|example|exercise|remark|claim|corollary"
    rf"|proposition|solution|step)(?! that)|{WORKING}"
)
#: A clause with such a subject, and no formula, says something of symbols that were named before.
ABOUT_SYMBOLS = (
    r"(.* )?(they|both(?! sides)|the two|(the|these|our) (vectors|matrices|variables|numbers|functions))"
    r" [a-z][^,:F]*[,:]"
)
#: What a symbol may count, as in "n rounds".
COUNTED = "steps|rounds|iterations|examples|samples|trials|successes|draws|points|tosses|flips|times|terms"
#: Whole phrases of narration, whose words would not all pass alone.
IDIOMS = "|".join(
    (
        r"in the same way|(from|as) last time|in (this|that|which) case|in (the )?other (direction|words)",
        r"(the|these|both) (two )?(assumptions|hypotheses) (together )?(give|yield|imply)",
        r"by (the |our )?(assumption|hypothesis|definition|linearity)",
        r"by (convexity|concavity|symmetry|independence)",
        r"(on )?(both|each) sides?|(to )?(each|every) (term|score|entry)|(of|with) the same",
        r"(take|taking) (the )?(natural )?(logs?|logarithms?|norms?|expectations?)(?= [,:.F]| \w+s | of )",
        r"the (natural )?log(arithm)? is (concave|increasing|monotone)",
        r"(concavity|monotonicity) of the log(arithm)?",
        r"(negative )?log (likelihood|loss|odds|partition|density|sum)|in nats",
        r"(of|compare|comparing|bound|bounding) the (logarithm|norm)(?= [.,:]| with its)",
        r"(the )?(euclidean|frobenius) norm|(expand|expanding) the (squared )?norm",
        r"(the )?(standard|usual|euclidean) (inner|dot) product|(needs? )?only inner products",
        r"the cross terms (vanish|cancel)|(this|that) (completes|finishes|concludes) the proof",
        r"at (most|least)(?= [FX])|(is|are) also|as (required|claimed)",
        r"in (all|total|particular|fact|turn|short|summary|addition|words|symbols)(?= ,| we| F)",
        r"(optimi[sz]|minimi[sz]|maximi[sz])ing(?= over)|it holds that|(valid|holds)(?= for)",
        r"it is (convex|concave|lipschitz|symmetric|increasing|decreasing)",
    )
)
#: The words with which the text can speak of a piece of notation.
NOTATION = {
    "log": re.compile(r"logs?|logarit\w+|.*对数.*|ln|lg|bits|base|bans|hartleys|shannons|decibels"),
    "norm": re.compile(r"(semi)?norm(s|ed?|a|en)?|.*范数.*|metric|banach|bars"),
    "inner": re.compile(r"inner|pairing|bilinear|hermitian|brackets"),
    "abs": re.compile(r"bars|modulus|cardinality|valuation"),
}


#: Words for what a norm measures, and for what every symbol is taken to be.
NUMBERS = word_set("scalars arithmetic addition multiplication")
MEASURES = word_set("lengths distances magnitudes")


def is_shifting(word: str) -> bool:
    return word in _SHIFTING or word.endswith("n't")


def is_content(word: str) -> bool:
    """Whether it may be part of a name."""
    return word[0].islower() and (word in _LEXICAL or not (word in _FUNCTION_WORDS or is_shifting(word)))


def is_narrating(word: str) -> bool:
    """Whether it is known to tell what is being done, and to suppose nothing."""
    if word in JOINING or word in _ADVERBS or word[0].isdigit():
        return True
    if word == "perhaps" or (word.endswith("ly") and not word.endswith("ply")):
        return False
    return is_content(word) and not is_shifting(word) and vocabulary.is_plain(word)
