"""One property of a phrase, as it is handed to the function that knows its meaning."""

from collections.abc import Callable
from typing import NamedTuple, NoReturn, TypeAlias, TypeVar

from derivations.syntax.elaboration import functions, names, shapes
from derivations.syntax.elaboration.environment import NUMBER, Declaration, Role
from derivations.syntax.elaboration.reading import Reading
from derivations.syntax.errors import ParseError, Undeclared
from derivations.syntax.formulas import tree as t
from derivations.terms import Term


class Said(NamedTuple):
    r: Reading
    whole: t.Description
    property: t.Property
    #: The subject in hand. A property of them all together has the first.
    subject: t.Node
    asserted: bool

    def given(self, role: str) -> t.Node | None:
        own = self.property
        return own.complements[own.roles.index(role)] if role in own.roles else None

    def needs(self, role: str, example: str) -> t.Node:
        return self.given(role) or self.fail(Undeclared, "%s is not complete", f"write `{example}`")

    def beside(self, *names: str) -> "Said | None":
        """Another property in the same phrase."""
        return next((self._replace(property=p) for p in self.whole.properties if p.name in names), None)

    def fail(self, kind: type[ParseError], message: str, help: str | None = None) -> NoReturn:
        self.r.fail(kind, self.property, message, help)

    def build(self, op: str, *args: Term | int) -> Term:
        return self.r.build(self.whole, op, *args)

    def value(self) -> Term:
        return self.r.term(self.subject)

    def array(self, *, square: bool = False) -> Term:
        return shapes.as_array(self.r, self.subject, self.value(), square=square)

    def declared(self) -> Declaration:
        slot = names.slot_of(self.r, self.subject)
        return self.r.declared(slot) if slot else NUMBER

    def declare(self, role: Role, *, random: bool = False) -> None:
        slot = names.slot_of(self.r, self.subject)
        if slot and self.asserted and self.declared().role is Role.VALUE and not self.declared().stated:
            self.r.declare(slot, role=role, random=random or self.declared().random)

    def is_function(self) -> bool:
        """Whether the subject is a function, by its form, by its declaration or by its use."""
        r, node = self.r, self.subject
        if self.given("variable") or functions.SLOT in t.walk(node) or isinstance(node, t.Chain):
            return True
        if isinstance(node, t.Gradient):
            return not isinstance(node.body, t.Run)
        name = names.spelt(r, node)
        if name is None or name.power or r.binding(name.head):
            return False
        return functions.function_slot(r, name) is not None or (
            name.head in r.found.applied - r.env.plain
            and not self.declared().stated
            and not self.declared().random
            and name.head not in r.env.compared
            and self.declared().role is Role.VALUE
        )


Meaning: TypeAlias = Callable[[Said], Term]
_M = TypeVar("_M", bound=Meaning)

#: What each property says of one subject, and what each says of the subjects together.
OF_EACH: dict[str, Meaning] = {}
OF_ALL: dict[str, Meaning] = {}


def of_each(*properties: str) -> Callable[[_M], _M]:
    return lambda meaning: OF_EACH.update(dict.fromkeys(properties, meaning)) or meaning


def of_all(*properties: str) -> Callable[[_M], _M]:
    return lambda meaning: OF_ALL.update(dict.fromkeys(properties, meaning)) or meaning
