"""A Theorem or a Refutation as JSON, and back. Loading one replays it.

A certificate is two flat tables, of terms and of steps, whose rows refer to earlier rows by position.
It holds nothing that is not checked. Stored certificates must open in every later release: a change to
the layout, or to the arguments or subgoals of a rule, needs a new version that keeps the old one readable.
`docs/prove.md` describes the format.
"""

import json
import re
from fractions import Fraction
from typing import Any

from flint import fmpz

from derivations.errors import InputError
from derivations.kernel.goals import Proof, RuleError
from derivations.kernel.models import Model, Values
from derivations.kernel.replay import RULES
from derivations.kernel.verdicts import Refutation, Theorem
from derivations.syntax.vectors import PRODUCTS
from derivations.syntax.vocabulary import WORDS
from derivations.terms import Problem, Term
from derivations.terms.tree import SIGNATURES

FORMAT, VERSION = "derivations certificate", 1
MAX_DIGITS = 100_000
MAX_STEPS = 1_000_000  # once shared steps are counted at each use
#: The greatest depth and size of a term in a proof, and of one that is shown as part of the verdict.
_WORKING, _STATED = (1_000, 10**9), (150, 100_000)

_HEAD = ("format", "version", "verdict", "claim", "given", "terms")
_KEYS = {
    "proved": {*_HEAD, "proof", "conditions", "steps"},
    "refuted": {*_HEAD, "values", "atoms", "functions"},
}
_NAMED = ("var", "rvar", "call")
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*'*")
#: The words that have a meaning in front of a bracket, and those that have one on their own.
_APPLIED = {*SIGNATURES, *WORDS, *PRODUCTS}
_ALONE = {w for w in WORDS if WORDS[w] in ("pi", "e", "true", "false", "infinity", "and", "or", "not", "in")}
_NUMBER = re.compile(r"(-?[0-9]+)(?:/([1-9][0-9]*))?")


class CertificateError(InputError):
    """A certificate is damaged, or does not check."""


def to_certificate(verdict: Theorem | Refutation) -> str:
    tables = _Writer()
    head = {
        "format": FORMAT,
        "version": VERSION,
        "verdict": "proved" if isinstance(verdict, Theorem) else "refuted",
        "claim": tables.term(verdict.problem.claim),
        "given": [tables.term(hypothesis) for hypothesis in verdict.problem.given],
    }
    body: dict[str, object]
    if isinstance(verdict, Theorem):
        body = {
            "proof": tables.proof(verdict.proof),
            "conditions": [None if proof is None else tables.proof(proof) for proof in verdict.conditions],
            "steps": tables.steps,
        }
    else:
        body = {
            "values": tables.pairs(verdict.model.values),
            "atoms": [[_spelt(p), tables.pairs(values)] for p, values in verdict.model.atoms],
            "functions": tables.pairs(verdict.model.functions),
        }
    return json.dumps(head | body | {"terms": tables.terms}, separators=(",", ":")) + "\n"


def from_certificate(source: str | bytes) -> Theorem | Refutation:
    """The verdict that a certificate holds. Raises CertificateError unless it is whole and checks."""
    fields = _fields(source)
    try:
        tables = _Reader(fields["terms"])
        claim, *given = (tables.stated(row) for row in (fields["claim"], *_list(fields["given"], "`given`")))
        _expect(all(term.is_formula for term in (claim, *given)), "the claim or a hypothesis is no statement")
        problem = Problem(claim, tuple(given))
        if fields["verdict"] == "refuted":
            model = tables.model(fields)
            pairs = (*model.values, *model.functions, *(pair for _, atom in model.atoms for pair in atom))
            require_plain_names(claim, *given, *(term for pair in pairs for term in pair))
            return Refutation(problem, model)
        require_plain_names(claim, *given)
        steps = tables.steps(fields["steps"])
        rows = _list(fields["conditions"], "`conditions`")
        conditions = tuple(None if row is None else steps[_position(row, steps)] for row in rows)
        return Theorem(problem, steps[_position(fields["proof"], steps)], conditions)
    except CertificateError:
        raise
    except RuleError as error:
        raise CertificateError(f"the certificate does not check: {_brief(error)}") from None
    except RecursionError:
        raise CertificateError("the certificate does not check: it is nested too deeply") from None
    except (TypeError, ValueError, LookupError, ArithmeticError) as error:
        raise CertificateError(f"the certificate does not check: {_brief(error)}") from None


def require_plain_names(*terms: Term) -> None:
    """Refuse names under which the terms would print as other terms, such as a variable named `pi`."""
    kinds: dict[str, str] = {}
    named = [part for term in terms for part in term.walk() if part.op in _NAMED]
    members = {part.args[0].data for part in named if part.op == "call" and part.name == "eval"}
    for part in named:
        if not _NAME.fullmatch(part.name) or part.name in (_APPLIED if part.op == "call" else _ALONE):
            raise CertificateError(f"{_brief(ascii(part.name))} cannot be the name of a variable or function")
        if part.op == "call" and part.name in members:  # eval(h, x) prints as h(x)
            raise CertificateError(f"`{part.name}` names both a function and a member of a family")
        if part.op != "call" and kinds.setdefault(part.name, part.op) != part.op:
            raise CertificateError(f"`{part.name}` names both a random variable and a constant")


def _spelt(number: Fraction) -> str:
    top = str(fmpz(number.numerator))
    return top if number.denominator == 1 else f"{top}/{fmpz(number.denominator)}"


class _Writer:
    def __init__(self) -> None:
        self.terms: list[list[object]] = []
        self.steps: list[tuple[object, ...]] = []
        self._term_rows: dict[Term, int] = {}
        self._step_rows: dict[tuple[object, ...], int] = {}

    def term(self, term: Term) -> int:
        if term not in self._term_rows:
            data = [_spelt(term.value)] if term.op == "num" else [term.name] if term.op in _NAMED else []
            row = [term.op, *data, *[self.term(arg) for arg in term.args]]
            self._term_rows[term] = len(self.terms)
            self.terms.append(row)
        return self._term_rows[term]

    def pairs(self, values: Values) -> list[list[int]]:
        return [[self.term(name), self.term(value)] for name, value in values]

    def _argument(self, value: Any) -> object:
        if isinstance(value, tuple):
            return tuple(map(self.term, value))
        return self.term(value) if isinstance(value, Term) else value

    def proof(self, proof: Proof) -> int:
        rows: dict[int, int] = {}
        pending = [proof]
        while pending:  # proofs run deeper than Python's stack
            step = pending[-1]
            if unwritten := [premise for premise in step.premises if id(premise) not in rows]:
                pending += reversed(unwritten)
                continue
            row = (
                step.rule,
                tuple(map(self._argument, step.args)),
                tuple(rows[id(p)] for p in step.premises),
            )
            if row not in self._step_rows:
                self._step_rows[row] = len(self.steps)
                self.steps.append(row)
            rows[id(pending.pop())] = self._step_rows[row]
        return rows[id(proof)]


def _brief(words: object) -> str:
    line = "".join(c if c.isprintable() else " " for c in str(words)[:201])
    return line if len(line) <= 200 else f"{line[:197]}..."


def _expect(condition: object, complaint: str) -> None:
    if not condition:
        raise CertificateError(f"the certificate is damaged: {_brief(complaint)}")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    _expect(len(dict(pairs)) == len(pairs), "a key occurs twice")
    return dict(pairs)


def _fields(source: str | bytes) -> dict[str, Any]:
    try:
        fields = json.loads(source, object_pairs_hook=_unique)
    except CertificateError:
        raise
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise CertificateError(f"this is not a whole certificate: its JSON breaks at {place}") from None
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise CertificateError("this is not a certificate: `derivations prove --certificate FILE` writes one")
    version = fields.get("version")
    _expect(type(version) is int and version >= 1, "it has no version")
    if version != VERSION:
        raise CertificateError(f"the certificate has version {_brief(version)}, which needs a later release")
    _expect(fields.get("verdict") in tuple(_KEYS), "its verdict is neither `proved` nor `refuted`")
    for key in sorted(fields.keys() ^ _KEYS[fields["verdict"]]):
        _expect(False, f"the key `{key}` {'does not belong in it' if key in fields else 'is missing'}")
    return fields


def _list(value: Any, what: str, length: int | None = None) -> list[Any]:
    _expect(isinstance(value, list), f"{what} is not a list")
    _expect(length in (None, len(value)), f"{what} does not have {length} entries")
    return list(value)


def _position(value: Any, table: list[Any]) -> int:
    _expect(type(value) is int and 0 <= value < len(table), "it refers to a row that is not there")
    return int(value)


def _number(value: Any) -> Fraction:
    found = _NUMBER.fullmatch(value) if isinstance(value, str) and len(value) <= MAX_DIGITS else None
    if found is None:
        raise CertificateError("the certificate is damaged: a number is too long, or is not written as p/q")
    return Fraction(int(fmpz(found[1])), int(fmpz(found[2] or "1")))


class _Reader:
    def __init__(self, rows: Any) -> None:
        self._terms: list[Term] = []
        self._depths: dict[Term, int] = {}
        for number, row in enumerate(_list(rows, "`terms`")):
            op, *rest = _list(row, f"term {number}") or [None]
            _expect(isinstance(op, str) and op in SIGNATURES, f"term {number} has no known operator")
            data = rest.pop(0) if rest and op in ("num", *_NAMED) else None
            args = tuple(map(self._term, rest))
            try:
                term = Term(op, args, _number(data) if op == "num" else data)
            except TypeError:
                raise CertificateError(f"the certificate is damaged: term {number} is ill-formed") from None
            self._depths[term] = 1 + max((self._depths[arg] for arg in term.args), default=0)
            self._terms.append(self._within(term, *_WORKING))

    def _within(self, term: Term, depth: int, size: int) -> Term:
        _expect(self._depths[term] <= depth, f"a term is nested more than {depth:,} levels deep")
        _expect(term.size <= size, f"a term has more than {size:,} parts")
        return term

    def _term(self, row: Any) -> Term:
        return self._terms[_position(row, self._terms)]

    def stated(self, row: Any) -> Term:
        return self._within(self._term(row), *_STATED)

    def _values(self, rows: Any) -> Values:
        pairs = [_list(pair, "a value", 2) for pair in _list(rows, "a set of values")]
        values = tuple((self.stated(name), self.stated(value)) for name, value in pairs)
        _expect(
            len({(name.data, len(name.args)) for name, _ in values}) == len(values), "a name has two values"
        )
        return values

    def model(self, fields: dict[str, Any]) -> Model:
        rows = [_list(atom, "an atom", 2) for atom in _list(fields["atoms"], "`atoms`")]
        atoms = tuple((_number(p), self._values(values)) for p, values in rows)
        return Model(self._values(fields["values"]), atoms, self._values(fields["functions"]))

    def _argument(self, value: Any, sort: str) -> object:
        if sort in "NFT":
            return tuple(map(self._term, _list(value, "an argument of a step")))
        return self._term(value) if sort in "nf" else value  # the replay checks every sort

    def steps(self, rows: Any) -> list[Proof]:
        steps: list[Proof] = []
        counts: list[int] = []
        for number, row in enumerate(_list(rows, "`steps`")):
            rule, args, premises = _list(row, f"step {number}", 3)
            _expect(isinstance(rule, str) and rule in RULES, f"step {number} has no known rule")
            sorts = RULES[rule][1]
            values = map(self._argument, _list(args, f"step {number}'s list of arguments", len(sorts)), sorts)
            earlier = [_position(premise, steps) for premise in _list(premises, f"step {number}'s premises")]
            counts.append(1 + sum(counts[k] for k in earlier))
            _expect(counts[-1] <= MAX_STEPS, f"the proof has more than {MAX_STEPS:,} steps")
            steps.append(Proof(rule, tuple(values), tuple(steps[k] for k in earlier)))
        return steps
