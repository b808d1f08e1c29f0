"""The one grammar of plain text and LaTeX, loosest rule first. It reads a formula whole or refuses it.

formula  = disjunction ["implies" formula]      disjunction = conjunction {"or" conjunction}
conjunction = relation {"and" relation}         relation = "not" relation | sum {comparison sum}
sum = product {("+" | "-") product}             product = factor {["*" | "/"] factor}
factor = ("+" | "-") factor | atom ["^" exponent]
"""

from functools import partial

from derivations.syntax import vocabulary as words
from derivations.syntax.cursor import CLOSING, Cursor
from derivations.syntax.errors import ParseError
from derivations.syntax.scope import Scope
from derivations.syntax.tokens import Token, suggest
from derivations.syntax.vectors import PRODUCTS
from derivations.terms import (
    BINDERS,
    COMPARISONS,
    EULER,
    MOMENTS,
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    apply,
    implies,
    index_range,
    lift,
    rvar,
    var,
)
from derivations.terms.numerals import MANY_ZEROS
from derivations.terms.properties import PROPERTIES
from derivations.terms.sequences import EVAL

_BRACKETS = ("(", "[", r"\{", "{")
_NESTING = dict.fromkeys(_BRACKETS, 1) | {CLOSING[bracket]: -1 for bracket in _BRACKETS}
_NAMED = (*words.ELEMENTARY, *words.CALLED, *BINDERS, *MOMENTS)
_OPERANDS = frozenset((*_BRACKETS, *_NAMED, "number", "name", "e", "pi", "frac", "root", "cases", r"\lvert"))
_OPERANDS |= {r"\lVert", r"\langle"}
#: After `in` these would be taken for unknown sets, where a set of numbers is meant.
_NUMBER_SETS = ("N", "Z", "Q", "R", "C")


class Parser(Cursor):
    def __init__(self, text: str, scope: Scope) -> None:
        super().__init__(text, scope.random | scope.functions)
        self.scope = scope
        self.bound: list[str] = []
        #: Variables of binders that ended, with no bracket, earlier in the sum being read.
        self.released: set[str] = set()
        self.averaging = 0
        #: Whether the innermost bracket is a bar, so that the next bar closes it.
        self.barred = False
        #: Whether a norm is open, so that the next `\|` closes it.
        self.normed = False
        #: For the closing bars in the sum being read, whether an operand follows, as it would an opening one.
        self.bars: set[bool] = set()
        #: The place of the token after the latest exponent that had no brackets.
        self.bare_exponent = -1

    def whole(self) -> Term:
        if self.next.kind == "end":
            self.fail("the formula is empty", self.next)
        try:
            term = self.formula()
        except RecursionError:  # only under a caller that is itself very deep
            self.too_much("the formula is nested too deeply", self.next)
        if self.next.kind in CLOSING.values():
            self.fail("%s closes nothing", self.next)
        if self.next.kind != "end":
            self.unexpected("an operator")
        return term

    # Formulas

    def formula(self) -> Term:
        first = self.next
        options = [[self.relation()]]
        while joint := self.accept("and", "or"):
            options += [[]] if joint.kind == "or" else []
            options[-1].append(self.relation())
        term = self.join(first, "or", [self.join(first, "and", parts) for parts in options])
        if self.accept("a.s."):
            term = self.build(first, "surely", term)
        if self.accept("implies"):
            with self.nested():
                return self.checked(implies(*self.build(first, "or", term, self.formula()).args), first)
        return term

    def join(self, first: Token, op: str, parts: list[Term]) -> Term:
        return parts[0] if len(parts) == 1 else self.build(first, op, *parts)

    def relation(self) -> Term:
        first = self.next
        if self.accept("not"):
            with self.nested():
                return self.build(first, "not", self.relation())
        left = self.sum()
        if self.accept("in"):
            return self.membership(first, left)
        links = []
        while sign := self.accept(*COMPARISONS):
            if sign.kind == "lt" and left.op == "E" and left.args[0].op == "abs" and self.accept("infinity"):
                links.append(self.build(first, "finite", *left.args[0].args))
                break
            right = self.sum()
            links.append(self.build(first, sign.kind, left, right))
            left = right
        return self.join(first, "and", links) if links else left

    def membership(self, first: Token, member: Term) -> Term:
        if self.accept("integers"):
            return self.build(first, "integer", member)
        if self.accept("reals"):
            if member.op not in ("var", "rvar"):
                self.fail("only a variable can be declared real", self.since(first))
            self.scope.plain.add(member.name)
            return TRUE
        if name := self.accept("name"):
            if name.value in _NUMBER_SETS:
                advice = r"write `\mathbb{R}` or `\mathbb{Z}`, use `--integer`, or give the set another name"
                self.fail("%s would be an unknown set", name, help=advice)
            self.scope.sets.add(name.value)
            return self.build(first, "member", member, self.variable(name))
        with self.nested():
            if self.next.kind in (r"\{", "{"):
                return self.join(first, "or", [self.build(first, "eq", member, x) for x in self.listed()])
            opening = self.accept("(", "[") or self.unexpected("an interval or a set")
            links = []
            if self.next.kind == "-" and self.peek(1).kind == "infinity":
                self.at += 2
            else:
                links.append(self.build(first, "le" if opening.kind == "[" else "lt", self.sum(), member))
            self.expect(",", "`,`")
            self.accept("+")
            upper = None if self.accept("infinity") else self.sum()
        closing = self.accept(")", "]") or self.unexpected("`)` or `]`")
        if upper is not None:
            links.append(self.build(first, "le" if closing.kind == "]" else "lt", member, upper))
        return self.join(first, "and", links) if links else TRUE

    # Arithmetic

    def sum(self) -> Term:
        first, outer = self.next, (self.bars, self.released)
        self.bars, self.released = set(), set(self.released)
        parts = [self.product()]
        while sign := self.accept("+", "-"):
            part = self.product()
            parts.append(part if sign.kind == "+" else self.build(sign, "neg", part))
        self.bars, self.released = outer
        return self.join(first, "add", parts)

    def product(self) -> Term:
        first, start = self.next, self.at
        factors = [self.factor()]
        divided = False
        while True:
            if self.accept("/"):
                factors = [self.build(first, "div", self.join(first, "mul", factors), self.factor())]
                divided = True
            elif self.accept("*"):
                before = [token.kind for token in self.tokens[start : min(self.at, start + 4)]]
                ten = self.next.value == "10" and self.peek(1).kind == "^"
                factors.append(self.factor())
                divided = False
                if ten and before in (["number", "*"], ["-", "number", "*"]):
                    factors = self.scientific(first, factors)
            elif self.operand_follows():
                self.check_juxtaposition(first, factors[-1], divided=divided)
                factors.append(self.factor())
            else:
                return self.join(first, "mul", factors)

    def scientific(self, first: Token, factors: list[Term]) -> list[Term]:
        """3*10^20 is one number."""
        if all(x.op == "num" and x.value.denominator == 1 for x in factors):
            return [self.checked(lift(factors[0].value * factors[1].value), first)]
        return factors

    def operand_follows(self) -> bool:
        closes = {"|": self.barred, r"\|": self.normed}
        return self.next.kind in _OPERANDS or not closes.get(self.next.kind, True)

    def check_juxtaposition(self, first: Token, previous: Term, *, divided: bool) -> None:
        """Refuse two operands side by side, unless they can only be a product."""
        last, token = self.last, self.next
        both = last._replace(end=token.end)
        if divided:
            advice = "bracket the divisor, as in `1/(2*x)`, or write `*`, as in `1/2*x`"
            self.fail("it is unclear how much is divided by", first._replace(end=token.end), help=advice)
        if token.kind == "|" and self.bars and (True in self.bars or self.peek(1).kind in ("+", "-")):
            self.fail("these bars can be paired in two ways", token, help="write `abs(...)`")
        if token.kind == "number" and (previous.op == "num" or self.peek(1).kind != "^"):
            self.fail("an operator is missing in %s", both, help="write `*` for a product, `^` for a power")
        if token.kind in ("forall", "exists") or (
            previous is ZERO and last.kind == "number" and token.kind != "|"
        ):
            self.fail("an operator is missing in %s", both, help="state a hypothesis with `--given`")
        if last.kind == "number" and previous.op == "num" and token.kind == "frac":
            ahead = [self.peek(k).kind for k in range(1, 7)]
            if ahead[0] == "number" or ahead == ["{", "number", "}"] * 2:
                self.fail("this may be a mixed number or a product", both, help="write `+` or `*`")
        if self.latex:
            return
        gap = self.text[last.end : token.start]
        if self.bare_exponent == self.at and not gap and (last.kind, token.kind) != ("number", "("):
            advice = "bracket the exponent, as in `e^(2*x)`, or write `*`, as in `x^2*y`"
            self.fail("it is unclear where this exponent ends", both, help=advice)
        for word in (last, token):
            if gap and word.kind == "name" and not words.is_letter(word.value):
                known = suggest(word.value, words.WORDS)
                self.fail("an operator is missing next to %s", word, help=known or "write `*` for a product")
        if "\n" in gap or (gap and last.kind == "number" and previous is ONE):
            self.fail("an operator is missing before %s", token, help="join conditions with `and`")

    def factor(self) -> Term:
        first = self.next
        with self.nested():
            if sign := self.accept("+", "-"):
                return self.signed(sign)
            base = self.atom()
            if self.next.kind == "_" and self.last.kind in (")", "]"):
                base = self.positive_part(first, base)
            if not self.accept("^"):
                return base
            power = self.exponent()
        if self.next.kind == "^":
            self.fail("a second exponent is ambiguous", self.next, help="write `(a^b)^c` or `a^(b^c)`")
        if first.kind == "e":
            return self.build(first, "exp", power)
        term = self.build(first, "pow", base, power)
        large = power.op == "num" and power.value.denominator == 1 and power.value >= MANY_ZEROS
        return lift(10**power.value.numerator) if first[:2] == ("number", "10") and large else term

    def signed(self, sign: Token) -> Term:
        operand = self.factor()
        negated = self.build(sign, "neg", operand)
        return negated if sign.kind == "-" else operand

    def positive_part(self, first: Token, term: Term) -> Term:
        mark = self.advance()
        brace = self.accept("{")
        if not self.accept("+"):
            self.fail("only the subscript `+` can follow a bracket", mark)
        if brace:
            self.close(brace)
        return self.build(first, "max", term, ZERO)

    def exponent(self) -> Term:
        shape = [self.peek(k).kind for k in range(5)]
        if shape in (["{", "(", index, ")", "}"] for index in ("name", "number")):
            place = self.next._replace(end=self.peek(4).end)
            self.fail("%s may be an index or a power", place, help="write a subscript, or drop the brackets")
        if self.next.kind == "{":
            return self.group()
        if self.latex and self.last.value == "^" and self.next.kind not in ("(", "-"):
            return self.script()
        first = self.next
        power = self.factor()
        if self.last.kind in ("number", "name", "e", "pi"):
            self.bare_exponent = self.at
            if self.latex and self.operand_follows():
                self.fail(
                    "it is unclear where this exponent ends", self.since(first), help="put it in braces"
                )
        return power

    def script(self, *, split: bool = False) -> Term:
        """What TeX takes as one argument: a group or one character. `split` cuts up `\\frac12`."""
        token = self.next
        if token.kind in ("{", "("):
            return self.group()
        if token.kind == "number" and len(token.value) > 1 and self.latex:
            if not (split and token.value.isdigit()):
                self.fail("LaTeX takes only the first digit of %s", token, help="put the number in braces")
            self.tokens[self.at] = token._replace(value=token.value[1:], start=token.start + 1)
            return lift(int(token.value[0]))
        if token.kind == "name":
            return self.variable(self.advance())
        if token.kind == "number":
            return self.literal(self.advance())
        if token.kind not in ("e", "pi", "frac"):
            self.unexpected("an argument in braces")
        with self.nested():
            return self.atom()

    # Atoms

    def atom(self) -> Term:
        token = self.next
        if token.kind in ("(", "[", r"\{"):
            return self.group()
        if token.kind == "{":
            return self.braces()
        if token.kind not in _OPERANDS and token.kind not in ("|", r"\|", "true", "false"):
            self.unexpected("a number, a name or a bracket")
        self.advance()
        match token.kind:
            case "number" if token.value == "1" and self.next.kind in ("[", "{", r"\{", "_"):
                return self.indicator(token)
            case "number":
                return self.literal(token)
            case "e" | "pi" | "true" | "false":
                return Term(token.kind)
            case "name":
                return self.named(token)
            case "|" | r"\lvert":
                return self.absolute(token)
            case r"\|" | r"\lVert" | r"\langle":
                return self.fenced(token)
            case "frac":
                return self.fraction(token)
            case "root":
                degree = self.group() if self.next.kind == "[" else None
                if degree is None:
                    return self.build(token, "sqrt", self.script())
                return self.root(token, degree, self.script())
            case "cases":
                return self.cases(token)
            case "piecewise":
                return self.piecewise(token)
            case "ind":
                return self.indicator(token)
            case "label":
                return self.label(token)
            case kind if kind in MOMENTS:
                return self.moment(token, kind)
            case kind if kind in BINDERS:
                return self.binder(token) if self.next.kind == "(" else self.typeset_binder(token)
            case kind if kind in words.ELEMENTARY:
                return self.elementary(token)
        if self.next.kind == "_":
            self.fail("%s over a range is not read", token, help=r"write `\sup` or `\inf`")
        return self.build(token, token.kind, *self.listed())

    def root(self, token: Token, degree: Term, x: Term) -> Term:
        """A root of odd degree is real, where the power x^(1/3) of a negative x is undefined."""
        exponent = self.build(token, "div", ONE, degree)
        power = self.build(token, "pow", x, exponent)
        if (x.op == "num" and x.value >= 0) or (degree.op == "num" and degree.value % 2 != 1):
            return power
        if degree.op == "num":
            return self.checked(apply("sign", x) * apply("abs", x) ** exponent, token)
        odd = all_of((x < 0, apply("integer", (degree + 1) / 2)))
        return self.build(token, "piecewise", -((-x) ** exponent), odd, power, TRUE)

    def group(self) -> Term:
        opening, barred = self.advance(), self.barred
        self.barred = False
        term = self.formula()
        self.close(opening)
        self.barred = barred
        return term

    def braces(self) -> Term:
        """LaTeX does not show braces, so `{a + b}^2` is not what it looks like on the page."""
        opening, before = self.next, self.last.kind if self.at else "end"
        start = self.at
        term = self.group()
        alone = before in (*COMPARISONS, *_BRACKETS, "+", ",", "end", "and", "or")
        alone = alone and not self.operand_follows() and self.next.kind not in ("^", "*", "/")
        bracketed = self.tokens[start + 1].kind in ("(", "[") and self.peek(-2).kind in (")", "]")
        loose = term.op == "add" or (self.next.kind == "^" and term.op in ("mul", "neg"))
        if self.latex and loose and not alone and not bracketed:
            self.fail("braces do not show on the page", self.since(opening), help="write round brackets")
        return term

    def listed(self) -> list[Term]:
        """Arguments in brackets, with commas between."""
        opening, barred = self.accept(*_BRACKETS) or self.unexpected("`(`"), self.barred
        self.barred = False
        if opening.kind == "{" and self.latex and self.next.kind in ("(", r"\{") and self.wraps():
            items = self.listed()
        else:
            items = [self.formula()]
            while self.accept(","):
                items.append(self.formula())
        self.close(opening)
        self.barred = barred
        return items

    def wraps(self) -> bool:
        """Whether the bracket that opens here is all that its braces hold, as in `\\max{(a, b)}`."""
        depth = 0
        for at in range(self.at, len(self.tokens) - 1):
            kind = self.tokens[at].kind
            depth += _NESTING.get(kind, 0)
            if not depth:
                return self.tokens[at + 1].kind == "}"
        return False

    def absolute(self, opening: Token) -> Term:
        doubled, barred = self.next.kind == "|" and self.next.start == opening.end, self.barred
        self.barred = opening.kind == "|"
        inner = self.sum()
        self.close(opening)
        self.barred = barred
        if opening.kind == "|":
            self.bars.add(self.next.kind in _OPERANDS)
        if doubled and inner.op == "abs":
            return self.euclidean(opening, *inner.args)
        return self.build(opening, "abs", inner)

    def fenced(self, opening: Token) -> Term:
        r"""`\|x\|` or `\langle x, y \rangle`."""
        outer, self.barred, self.normed = (self.barred, self.normed), False, opening.kind == r"\|"
        args = [self.sum()]
        if opening.kind == r"\langle":
            self.expect(",", "`,`")
            args.append(self.sum())
        if opening.kind == r"\|":
            self.expect(r"\|", "the end of the norm")
        else:
            self.close(opening)
        self.barred, self.normed = outer
        return self.euclidean(opening, *args)

    def euclidean(self, opening: Token, *args: Term) -> Term:
        """The norm or inner product that has just been closed. No subscript but 2 may follow."""
        if self.next.kind == "_" or self.next.value.startswith("_"):
            mark = self.advance()
            if mark.value != "_2" and (mark.kind != "_" or self.script() is not lift(2)):
                self.fail("only the Euclidean norm is read", self.since(mark))
        return self.build(opening, "call", *args, name="norm" if len(args) == 1 else "inner")

    def fraction(self, token: Token) -> Term:
        above = self.peek(self.next.kind == "{")
        top = self.script(split=True)
        below = [self.peek(k) for k in range(3)]
        if above.value == below[1].value == "d" and below[0].kind == "{" and below[2].kind == "name":
            self.fail(
                "derivatives are not read", token._replace(end=below[2].end), help=r"or write `d \cdot x`"
            )
        return self.build(token, "div", top, self.script(split=True))

    # Names

    def named(self, token: Token) -> Term:
        name = token.value
        stem, _, index = name.partition("_")
        if self.next.kind == "(" and (applied := self.applied(token)) is not None:
            return applied
        if name in self.scope.functions and name not in self.bound:
            if self.next.kind not in ("(", "[", "{"):
                self.fail("%s is a function, and needs an argument", token, help=f"write `{name}(x)`")
            return self.build(token, "call", *self.listed(), name=name)
        if name not in self.bound and (term := self.subscripted(token, stem, index)) is not None:
            return term
        if name in ("E", "P") and self.operand_follows():
            return self.moment(token, name)
        if stem in ("E", "P") and self.next.kind == "[":
            self.fail("%s has a subscript", token, help="E and P are over all the random variables at once")
        if name == "Delta" and self.next.kind == "name":
            self.fail("%s may be one name or a product", token._replace(end=self.next.end), help="write `*`")
        if self.next.kind not in ("(", "["):
            return self.variable(token)
        if not self.holds_sum():
            raise self.unknown_function(token)
        if r"\," in self.text[token.end : self.next.start]:
            return self.variable(token)
        if name not in self.bound and name not in self.scope.doubts:
            self.scope.doubts[name] = partial(self.unknown_function, token)
        return self.variable(token, plain=False)

    def applied(self, token: Token) -> Term | None:
        """An operator that is a name elsewhere, a property of a function, or a class member at a point."""
        name = token.value
        if name in words.APPLIED:
            args = self.listed()
            if name == "sample" and all(arg.op in ("var", "rvar") for arg in args[1:]):
                self.scope.labelled.update(arg.name for arg in args[1:])
                args[1:] = [rvar(arg.name) for arg in args[1:]]
            elif name == "sample":
                self.fail("expected `sample(m, X, x, Y, y)`, with names", self.since(token))
            return self.build(token, name, *args)
        if name in PRODUCTS or name == EVAL:
            args = self.listed()
            if len(args) != PRODUCTS.get(name, max(2, len(args))):
                self.fail("%s has the wrong number of arguments", self.since(token))
            return self.build(token, "call", *args, name=name)
        if name in PROPERTIES:
            return self.shape(token)
        if name not in self.scope.members:
            return None
        if self.holds_sum():
            advice = f"write `{name}*(...)` for a product, or `{EVAL}({name}, ...)` for a function's value"
            self.fail("%s may be a factor or a function", token, help=advice)
        return self.build(token, "call", self.variable(token), *self.listed(), name=EVAL)

    def shape(self, token: Token) -> Term:
        """`convex(f)` or `lipschitz(f, L)`, as the statement that it stands for."""
        state, count = PROPERTIES[token.value]
        opening, name = self.advance(), self.expect("name", "the name of a function")
        constants: list[Term] = []
        for _ in range(count):
            self.expect(",", "`,` and a constant")
            constants += self.build(token, "abs", self.sum()).args  # refused unless it is a number
        self.close(opening)
        stem, _, index = name.value.partition("_")
        family = self.subscripted(name, stem, index) if index in self.bound else None
        head, leading = (name.value, ()) if family is None else (stem, family.args)
        return self.checked(state(lambda x: Term("call", (*leading, x), head), *constants), token)

    def subscripted(self, token: Token, stem: str, index: str) -> Term | None:
        """`a_i` as a term of a sequence, and `f_i(x)` as a value of one of a sequence of functions."""
        indices = index.split("_")
        if not index or not all(part.isdigit() or words.is_letter(part) for part in indices):
            return None
        varies = any(part in self.bound for part in indices)
        held = stem in self.bound or stem in self.scope.sequences or (varies and stem in self.scope.random)
        if not (held or varies or stem in self.scope.functions):
            return None
        places = (token._replace(value=part) for part in indices)
        args = [self.literal(at) if at.value.isdigit() else self.variable(at) for at in places]
        if held:
            self.scope.indexed.update({stem} & self.scope.random)
            term = self.variable(token._replace(value=stem))
            for arg in args:
                term = self.build(token, "entry", term, arg)
            return term
        self.scope.indexed.add(stem)
        self.scope.averaged.update([stem] if self.averaging else [])
        if self.next.kind == "(" and self.holds_sum() and r"\," not in self.text[token.end : self.next.start]:
            advice = (
                f"write `{token.value}*(...)` for a product, or `{stem}({index}, ...)` for a function's value"
            )
            self.fail("%s may be a factor or a function", token, help=advice)
        applied = self.next.kind == "(" and not self.holds_sum()
        return self.build(token, "call", *args, *(self.listed() if applied else ()), name=stem)

    def unknown_function(self, token: Token) -> ParseError:
        return self.error("%s is not a known function", token, help=self.advice_on_call(token.value))

    def advice_on_call(self, name: str) -> str | None:
        product = f"write `{name[:30]}*(...)` for a product"
        if words.is_letter(name):
            return product
        for function in (*words.ELEMENTARY, "ln", "min", "max"):
            if name.endswith(function) and words.is_letter(factor := name.removesuffix(function)):
                return f"did you mean `{factor}*{function}(...)`?"
        known = (*_NAMED, "ln", *self.scope.functions)
        return suggest(name, known) or product

    def holds_sum(self) -> bool:
        """Whether the bracket that opens here holds one sum or difference, which a factor would need."""
        depth, found = 0, False
        for at in range(self.at, len(self.tokens)):
            kind = self.tokens[at].kind
            depth += _NESTING.get(kind, 0)
            if not depth or (depth == 1 and kind == ","):
                return found and not depth
            found = found or (depth == 1 and kind in ("+", "-") and at > self.at + 1)
        return True  # the bracket is never closed, which is the better thing to say

    def variable(self, token: Token, *, plain: bool = True) -> Term:
        name = token.value
        if name in self.bound:
            return var(name)
        if name in self.scope.functions:
            self.fail("%s is a function, and needs an argument", token, help="put it in brackets")
        if name in self.released:
            self.fail("it is unclear whether %s is still bound here", token, help="bracket the body")
        for index in name.rstrip("'").split("_")[1:]:
            if index in self.bound or (len(index) == 2 and set(index) & set(self.bound)):
                advice = "a subscript is part of a name; an indexed family must be an unknown function"
                self.fail("%s would not vary with its index", token, help=advice)
        self.scope.seen.setdefault(name, (self.text, token))
        if plain:
            self.scope.plain.add(name)
        if self.averaging:
            self.scope.averaged.add(name)
        return rvar(name) if name in self.scope.random else var(name)

    # Functions

    def elementary(self, token: Token) -> Term:
        base = lift(10) if token.kind == "log10" else None
        if token.value.lstrip("\\") == "log" and self.accept("_"):
            base = self.script()
        power = self.script() if self.accept("^") else None
        if power is not None and not (power.op == "num" and power.value.denominator == 1 and power.value > 0):
            advice = "only a positive whole power may stand on a function's name"
            self.fail("%s is ambiguous", self.since(token), help=advice)
        if self.next.kind in _BRACKETS:
            args = self.listed()
            typeset = self.latex and token.kind not in ("sqrt", "abs")
            if self.next.kind == "^" and (typeset or power is not None):
                advice = r"write `(\log x)^2` or `\log(x^2)`"
                self.fail("it is unclear what this is a power of", self.next, help=advice)
        else:
            args = [self.bare_argument(token)]
        if token.kind == "log" and len(args) == 2 and base is None:
            base = args.pop()
        if base is None or base is EULER:
            term = self.build(token, token.kind, *args)
        elif base is lift(2):
            term = self.build(token, "log2", *args)
        else:
            term = self.build(token, "div", self.build(token, "log", *args), self.build(token, "log", base))
        return term if power is None else self.build(token, "pow", term, power)

    def bare_argument(self, function: Token) -> Term:
        """The x of `log x`: one factor, with nothing after it that could belong to it."""
        if self.next.kind not in _OPERANDS and self.next.kind != "|":
            self.unexpected(f"the argument of `{self.source(function)}`")
        argument = self.factor()
        divided = self.next.kind == "/" and function.value != "√"
        if divided or (self.operand_follows() and self.next.kind not in _NAMED):
            place = function._replace(end=self.next.end)
            self.fail("it is unclear where this argument ends", place, help="put the argument in brackets")
        return argument

    def moment(self, token: Token, op: str) -> Term:
        if self.next.kind == "_":
            self.fail("%s has a subscript", token, help="E and P are over all the random variables at once")
        self.averaging += 1
        opening = self.next.kind
        body = self.group() if opening in _BRACKETS else self.bare_argument(token)
        self.averaging -= 1
        if op == "E" and opening in ("(", "{") and self.next.kind == "^":
            self.fail("it is unclear what this is a power of", self.next, help="write `E[X]^2` or `E[X^2]`")
        term = self.build(token, op, body)
        self.scope.moments.setdefault(term, (self.text, self.since(token)))
        return term

    def indicator(self, token: Token) -> Term:
        self.accept("_")
        if self.next.kind not in _BRACKETS:
            self.unexpected("a condition in brackets")
        return self.build(token, "ind", self.group())

    def label(self, token: Token) -> Term:
        args = self.listed()
        if len(args) != 3 or any(arg.op not in ("var", "rvar") for arg in args[::2]):
            self.fail("expected `label(y, p, x)`, with variables y and x", self.since(token))
        self.scope.labelled.update(arg.name for arg in args[::2])
        return self.build(token, "label", rvar(args[0].name), args[1], rvar(args[2].name))

    def piecewise(self, token: Token) -> Term:
        opening, args = self.expect("(", "`(`"), []
        while True:
            piece = self.next
            if piece.kind != "(" or len(pair := self.listed()) != 2:
                self.fail("expected a piece `(value, condition)`", self.since(piece))
            args += pair
            if not self.accept(","):
                self.close(opening)
                return self.build(token, "piecewise", *args)

    def cases(self, opening: Token) -> Term:
        args: list[Term] = []
        barred, self.barred = self.barred, False
        while not args or (self.accept(r"\\") and self.next.kind != "endcases"):
            args.append(self.sum())
            self.accept(",")
            self.expect("&", "`&` and a condition")
            self.accept("if")
            args.append(TRUE if self.accept("otherwise") else self.formula())
            self.accept(",")
        self.close(opening)
        self.barred = barred
        return self.build(opening, "piecewise", *args)

    # Binders

    def binder(self, token: Token) -> Term:
        """`sum(i, first, last, body)`, or `sup(x, range, body)` where the range may be left out."""
        opening, barred = self.advance(), self.barred
        self.barred = False
        bound = var(self.expect("name", f"the variable of `{token.kind}`").value)
        counted = token.kind in ("sum", "prod")
        args = []
        for _ in range(2 if counted else 0):
            self.expect(",", f"`,` as in `{token.kind}(i, 1, n, body)`")
            args.append(self.formula())
        self.bound.append(bound.name)
        self.expect(",", "`,` and a body")
        args.append(self.formula())
        if not counted:
            args = [*args, self.formula()] if self.accept(",") else [TRUE, *args]
            args = self.ranged(token, bound, [*args, self.formula()] if self.accept(",") else args)
        self.bound.pop()
        self.close(opening)
        self.barred = barred
        return self.build(token, token.kind, bound, *args)

    def ranged(self, token: Token, bound: Term, args: list[Term]) -> list[Term]:
        """`forall(i, 1, n, body)` runs over integers, and `Esign(s, m, body)` over m signs."""
        *limits, body = args
        if len(limits) == 1 and (token.kind != "Esign" or limits[0].is_formula):
            return args
        if any(limit.is_formula or bound in limit.free for limit in limits):
            self.fail(f"the limits of {bound} must be numbers that do not depend on it", self.since(token))
        if token.kind == "Esign":
            return [self.build(token, "signs", bound, *limits), body]
        return [index_range(bound, *limits), body]

    def typeset_binder(self, token: Token) -> Term:
        r"""`\sum_{i=1}^n body`, `\sup_{x > 0} body` or `\forall x > 0: body`."""
        quantifier = token.kind in ("forall", "exists")
        if not quantifier and not self.accept("_"):
            advice = "leave an unbounded side out: `x > 0`" if token.value == "inf" else None
            self.fail("%s needs a variable and a body", token, help=advice)
        brace = None if quantifier else self.accept("{")
        if token.kind in ("sum", "prod"):
            name = self.expect("name", "an index").value
            self.expect("eq", "`=` and the first index")
            args = [self.sum()]
            self.close(brace or self.unexpected("the limits in braces"))
            self.expect("^", "`^` and the last index")
            args.append(self.script())
            self.bound.append(name)
        else:
            name, where = self.bound_range(
                alone=not (brace or quantifier), joint="with" if quantifier else ":"
            )
            args = [where]
            if brace:
                self.close(brace)
        if quantifier and not self.accept(":", ","):
            self.unexpected("`:`")
        body = self.formula() if quantifier else self.product()
        self.released.add(self.bound.pop())
        return self.build(token, token.kind, var(name), *args, body)

    def bound_range(self, *, alone: bool, joint: str) -> tuple[str, Term]:
        """`x`, `x > 0`, `0 < x < 1` or `x : condition`. It leaves the variable bound."""
        first = self.next
        if alone or self.peek(1).kind in ("}", ":", ",", "with"):
            self.bound.append(self.expect("name", "a variable").value)
            return first.value, self.formula() if not alone and self.accept(joint) else TRUE
        chosen = self.between_signs() or first
        if chosen.kind != "name" or (chosen is first and self.peek(1).kind not in (*COMPARISONS, "in")):
            self.fail("it is unclear which variable is bound", first, help=f"write `x {joint} condition`")
        self.bound.append(chosen.value)
        return chosen.value, self.relation()

    def between_signs(self) -> Token | None:
        """The x of a range `a < x < b` that begins here."""
        depth = 0
        for at in range(self.at, len(self.tokens) - 2):
            kind = self.tokens[at].kind
            depth += _NESTING.get(kind, 0)
            if depth < 0 or (not depth and kind in (":", ",", "in")):
                break
            if not depth and kind in COMPARISONS:
                return self.tokens[at + 1] if self.tokens[at + 2].kind in COMPARISONS else None
        return None
