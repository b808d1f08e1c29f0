"""`verify`: derive, prove and cross-check the built-in statements."""

from collections.abc import Sequence
from difflib import get_close_matches

from derivations.api.verify_result import Verification, VerifyResult
from derivations.errors import InputError
from derivations.report.lemmas import Outcome
from derivations.report.progress import progress_bar
from derivations.terms import Term
from derivations.theory.catalogue import ENTRIES
from derivations.theory.procedures.symbolic import Underivable
from derivations.theory.writing import Entry, Lemma, StepError
from numeric.settings import DEFAULT_SAMPLES, require_sampling


def verify(
    *ids: str, group: str | None = None, seed: int = 0, samples: int = DEFAULT_SAMPLES
) -> Verification:
    """Settle the built-in statements with these ids, or those of one group, or else all of them.

    `seed` and `samples` govern the cross-checks alone: no proof depends on them.
    """
    entries = select(ids, group)
    require_samples(samples, seed)
    results = []
    with progress_bar(len(entries)) as bar:
        for entry in entries:
            results.append(VerifyResult(settle(entry, seed, samples)))
            bar.advance()
    return Verification(tuple(results))


def require_samples(samples: int, seed: int) -> None:
    try:
        require_sampling(samples, seed)
    except ValueError as error:
        raise InputError(str(error)) from None


def select(ids: Sequence[object], group: str | None) -> list[Entry]:
    """The entries asked for, in the order of the handout."""
    groups = list(dict.fromkeys(entry.group for entry in ENTRIES.values()))
    if group is not None and group not in groups:
        raise InputError(f"there is no group {group!r}: the groups are {', '.join(groups)}")
    if group is not None and ids:
        raise InputError("give ids or a group, not both")
    for name in ids:
        if not isinstance(name, str):
            raise InputError(f"an id is a string, not {name!r}")
        if name not in ENTRIES:
            close = [known for known in ENTRIES if name and name in known] or get_close_matches(
                name, ENTRIES, 1
            )
            hint = (
                f"did you mean {close[0]}?"
                if len(close) == 1
                else "`derivations verify --list` shows the ids"
            )
            raise InputError(f"there is no statement {name!r} ({hint})")
    return [e for e in ENTRIES.values() if (e.id in ids if ids else group in (None, e.group))]


def settle(entry: Entry, seed: int, samples: int) -> Outcome:
    try:
        lemma = entry()
        repaired = None if entry.repair is None else ENTRIES[entry.repair]().statement.claim
    except (StepError, Underivable) as error:
        return Outcome(entry, reason=str(error))
    return checked(entry, lemma, seed, samples, repaired)


def checked(entry: Entry, lemma: Lemma, seed: int, samples: int, repaired: Term | None = None) -> Outcome:
    check = lemma.check(samples=samples, seed=seed)
    bug = f"sampling contradicts the kernel, which is a bug in derivations: {check.detail}"
    return Outcome(entry, lemma, check, bug if check.agrees is False else None, repaired)
