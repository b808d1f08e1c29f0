"""In an instance, an unknown function with a shape or a derivative is a polynomial that has them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations.notes.meaning.values import Unsupported, add, times
from derivations.notes.meaning.workspace import Env
from derivations.syntax.formulas.tree import Node
from derivations.terms import ZERO, Term, apply, var

if TYPE_CHECKING:
    from derivations.notes.meaning.translator import Translator

SHAPES = (
    "convex",
    "concave",
    "strongly convex",
    "smooth",
    "lipschitz",
    "increasing",
    "decreasing",
    "strictly",
)


def applied(tr: Translator, name: str, arguments: tuple[Node, ...], env: Env, *, plain: bool) -> Term | None:
    """a/2 |x|^2 + <b, x> + c at the arguments, or None if the function can stay unknown."""
    setting = tr.setting
    if not (setting.has(name, *SHAPES) or setting.differentiates):
        return None
    if not plain or setting.has(name, "each", "bounded", "random", "posterior"):
        raise Unsupported("no simple function is known to have these properties")
    point = [term for argument in arguments for term in tr.argument(argument, env)]
    straight = setting.has(name, "lipschitz", "increasing", "decreasing") is not None
    a = ZERO if straight else var(f"{name}#a")
    b = [var(f"{name}#b{k}") for k in range(len(point))]

    def at(xs: list[Term]) -> Term:
        return add((times(a, add(x**2 for x in xs)), *map(times, b, xs), var(f"{name}#c")))

    letters = [var("x")] if len(point) == 1 else [var(f"x{k + 1}") for k in range(len(point))]
    if name not in tr.templates:
        tr.templates[name] = f"{name}({', '.join(x.name for x in letters)})", at(letters)
        for fact in setting.properties.get(name, ()):
            constant = tr.number(fact.arguments[0], Env()) if fact.word in SHAPES and fact.arguments else ZERO
            tr.given += {
                "convex": [a >= 0],
                "concave": [a <= 0],
                "strictly": [a > 0],
                "strongly convex": [2 * a >= constant, constant > 0],
                "smooth": [2 * apply("abs", a) <= constant, constant > 0],
                "lipschitz": [add(apply("abs", slope) for slope in b) <= constant, constant > 0],
                "increasing": [slope > 0 for slope in b],
                "decreasing": [slope < 0 for slope in b],
            }.get(fact.word, [])
            tr.used += [fact] if fact.word in SHAPES else []
    elif tr.templates[name][1] is not at(letters):
        raise Unsupported("a function with a varying number of arguments")
    return at(point)
