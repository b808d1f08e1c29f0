"""`crosscheck`: read a claim, and have `numeric` check it on the user's own distribution."""

from collections.abc import Mapping
from typing import Any

from derivations.api.claims import Claim, as_tuple
from derivations.errors import InputError
from derivations.syntax import parse
from derivations.syntax.reader import read_names
from derivations.theory.claim_checks import nested
from numeric import CrossCheck
from numeric.claims.distributed import check_claim_on
from numeric.claims.joint import split
from numeric.means import SAMPLES


def crosscheck(
    claim: object,
    given: object = (),
    *,
    distribution: object,
    constants: Mapping[Any, Any] | None = None,
    samples: int = SAMPLES,
    seed: int = 0,
) -> CrossCheck:
    """Check a claim, written as for `prove`, on draws from one distribution. This proves nothing.

    The variables in `constants` have those values, and the others are random. `distribution` is the name of
    a built-in family, a `scipy.stats` distribution or a `sampler(rng, size)`; or a mapping from names such
    as "X" and "Y,Z" to those, which are then independent. Raises InputError for bad input, a sampler that
    misbehaves included.

    >>> crosscheck("P[X > t] <= exp(-t^2)", distribution="normal", constants={"t": 2}).agrees
    False
    """
    if not isinstance(constants, Mapping | None):
        raise InputError(f"constants must map names to numbers, as in {{'t': 2}}, not {constants!r}")
    values = {_spelt(key, "constants"): value for key, value in (constants or {}).items()}
    hypotheses = as_tuple(given)
    variables = sorted({name for formula in (claim, *hypotheses) for name in _variables(formula)})
    if strays := [name for name in values if name not in variables]:
        raise InputError(f"constants: {strays[0]} is no variable of the claim or its hypotheses")
    random = tuple(name for name in variables if name not in values)
    problem = Claim(claim, hypotheses, random=random).read()
    try:
        if isinstance(distribution, Mapping):
            distribution = {_spelt(key, "distribution"): law for key, law in distribution.items()}
            if both := [name for key in distribution for name in split(key) if name in values]:
                raise InputError(f"{both[0]} has both a distribution and a value in `constants`")
        return check_claim_on(
            distribution,
            nested(problem.claim),
            map(nested, problem.given),
            constants=values,
            samples=samples,
            seed=seed,
        )
    except (TypeError, ValueError) as error:
        # What a user's sampler raised stays in the traceback.
        raise InputError(str(error)) from error.__cause__


def _spelt(key: object, option: str) -> str:
    """One or more names, or SymPy symbols, as the parser spells them."""
    return ",".join(name for part in as_tuple(key) for name in read_names(str(part), option))


def _variables(formula: Any) -> set[str]:
    if isinstance(formula, str):
        # With anything declared random, a moment of lower-case letters is read too.
        term = parse(formula, random="Anything")
    elif hasattr(formula, "free_symbols"):
        from derivations.search.sympy_bridge import from_sympy

        term = from_sympy(formula)
    else:
        return set()  # Reading the claim says what is wrong with it.
    return {part.name for part in term.walk() if part.op in ("var", "rvar")}
