r"""Tells the commas of `a, b \in S` and `i = 1, \dots, n` from those that part two clauses."""

from derivations.syntax.formulas.tokens import Token, Tokens, has, split

_RISING, _FALLING = ("lt", "le"), ("gt", "ge")


def named(tokens: Tokens) -> bool:
    """Whether the tokens are a letter with subscripts and primes."""
    return bool(tokens) and tokens[0].kind == "letter" and all(t.kind in ("_", "prime") for t in tokens[1:])


def _between(before: Tokens, after: Tokens) -> bool:
    """Whether two pieces are the ends of `0 < a, b < 1`."""
    left, right = split(before, "relation"), split(after, "relation")
    if len(left) != 2 or len(right) != 2 or named(left[0]) or not (named(left[1]) and named(right[0])):
        return False
    signs = [token.value for token in (*before, *after) if token.kind == "relation"]
    constant = all(token.kind in ("number", "sign") for token in left[0])
    return constant and any(all(sign in way for sign in signs) for way in (_RISING, _FALLING))


def clauses(tokens: Tokens, quantified: bool = False) -> list[list[Token]]:
    r"""The clauses, with the commas of lists left in them.

    After a quantifier only names of one shape are listed together: `\forall i, x_i > 0` has two clauses.
    """
    found: list[list[Token]] = []
    loose: list[Token] = []
    previous: Tokens = []

    def join(first: Tokens, second: Tokens) -> list[Token]:
        comma = [Token("comma", "", first[-1].end, second[0].start)] if first and second else []
        return [*first, *comma, *second]

    for piece in filter(None, split(tokens, "comma")):
        if not has(piece, "relation"):
            loose += join(loose[-1:], piece)[bool(loose) :]
            continue
        subject = split(piece, "relation")[0]
        counts = has(loose[:1], "number", "mark", "sign") and any(t.value == "eq" for t in previous)
        before = loose or previous
        # Perhaps a decimal comma: `a = 0,5 b = c` does not say that a is 0.
        decimal = (
            has(before[-1:], "number") and piece[0].kind == "number" and before[-1].end + 1 == piece[0].start
        )
        if found and (decimal or _between(previous, piece)):
            found[-1] = join(join(found[-1], loose), piece)
        elif found and counts:
            found[-1] = join(found[-1], loose)
            found.append(piece)
        elif loose and quantified and not (named(subject) and has(subject, "_") == has(loose, "_")):
            found += [loose, piece]
        else:
            found.append(join(loose, piece))
        loose, previous = [], piece
    if found:
        found[-1] = join(found[-1], loose)
    return found or ([loose] if loose else [])
