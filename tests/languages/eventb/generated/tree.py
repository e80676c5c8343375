"""The generator's own tree of an Event-B model, and its text.

A formula is a number, a name or a `Node`. Each name ranges over a finite set, so every state can be listed.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

INITIALISATION = "INITIALISATION"
_FORMS = {
    "apply": "{}({})",
    "image": "{}[{}]",
    "update": "({} <+ {{{} ↦ {}}})",
    "¬": "(¬ {})",
    "∀": "(∀{0}·{0} ∈ {1} ⇒ {2})",
    "∃": "(∃{0}·{0} ∈ {1} ∧ {2})",
    **{word: word + "({})" for word in ("card", "min", "max", "dom", "ran", "bool", "finite")},
}


class Node(NamedTuple):
    op: str
    args: tuple


def node(op, *args):
    return Node(op, args)


def text_of(formula):
    if not isinstance(formula, Node):
        return f"(−{-formula})" if isinstance(formula, int) and formula < 0 else str(formula)
    args = [text_of(arg) for arg in formula.args]
    if formula.op == "set":
        return "{" + ", ".join(args) + "}"
    if formula.op == "partition":
        return f"partition({', '.join(args)})"
    return _FORMS[formula.op].format(*args) if formula.op in _FORMS else f"({args[0]} {formula.op} {args[1]})"


def parts_of(formula):
    yield formula
    if isinstance(formula, Node):
        for arg in formula.args:
            yield from parts_of(arg)


def names_in(formula):
    return {part for part in parts_of(formula) if isinstance(part, str)}


def substitute(formula, values):
    if isinstance(formula, Node):
        return Node(formula.op, tuple(substitute(arg, values) for arg in formula.args))
    return values.get(formula, formula)


class Clause(NamedTuple):
    label: str
    formula: object
    is_theorem: bool = False

    def __str__(self):
        return f"{'theorem ' if self.is_theorem else ''}@{self.label} {text_of(self.formula)}"


class Binding(NamedTuple):
    """A clause that gives a name its possible values: a declaration, a witness, or an action, whose name is primed."""

    label: str
    name: str
    relation: str
    """One of =, ∈ and ⊆."""
    right: object
    condition: object = None
    is_theorem = False

    @property
    def formula(self):
        first = node(self.relation, self.name, self.right)
        return first if self.condition is None else node("∧", first, self.condition)

    @property
    def is_deterministic(self):
        return self.relation == "=" and self.condition is None

    def substituted(self, values):
        return self._replace(right=substitute(self.right, values), condition=substitute(self.condition, values))

    def __str__(self):
        return f"@{self.label} {text_of(self.formula)}"

    def as_action(self):
        variable, right = self.name.removesuffix("'"), self.right
        if self.condition is not None or self.relation == "⊆":
            return f"@{self.label} {variable} :∣ {text_of(self.formula)}"
        if isinstance(right, Node) and right.op == "update" and right.args[0] == variable:
            return f"@{self.label} {variable}({text_of(right.args[1])}) ≔ {text_of(right.args[2])}"
        return f"@{self.label} {variable} {'≔' if self.relation == '=' else ':∈'} {text_of(right)}"


def _section(keyword, lines, indent=""):
    lines = list(lines)
    return [indent + keyword, *(f"{indent}  {line}" for line in lines)] if lines else []


@dataclass(frozen=True, eq=False)
class Context:
    name: str
    parent: "Context | None"
    members: tuple | None
    """The constants that enumerate the carrier set S. It is empty if S is deferred, and None if S is not declared."""
    constants: tuple
    facts: tuple

    @cached_property
    def chain(self):
        return [*(self.parent.chain if self.parent else ()), self]

    def __str__(self):
        lines = [f"context {self.name}" + (f" extends {self.parent.name}" if self.parent else "")]
        axioms = [*self.constants, *self.facts]
        if self.members is not None:
            lines.append("sets S")
            singles = ", ".join(f"{{{member}}}" for member in self.members)
            axioms.insert(0, f"@size partition(S, {singles})" if self.members else "@size finite(S) ∧ card(S) ≤ 2")
        lines += _section("constants", [*(self.members or ()), *(constant.name for constant in self.constants)])
        return "\n".join([*lines, *_section("axioms", axioms), "end\n"])


@dataclass(frozen=True, eq=False)
class Event:
    name: str
    parameters: tuple = ()
    guards: tuple = ()
    actions: tuple = ()
    abstract: tuple = ()
    is_extended: bool = False
    witnesses: tuple = ()
    """Each comes after those that it mentions."""
    convergence: str = "ordinary"

    @cached_property
    def all_guards(self):
        """Return the bindings of the parameters and the other guards in order, with those that are inherited."""
        return (*(self.abstract[0].all_guards if self.is_extended else ()), *self.parameters, *self.guards)

    @cached_property
    def all_parameters(self):
        return tuple(guard for guard in self.all_guards if isinstance(guard, Binding))

    @cached_property
    def all_actions(self):
        return (*(self.abstract[0].all_actions if self.is_extended else ()), *self.actions)

    def lines(self):
        heading = f"event {self.name}" if self.convergence == "ordinary" else f"{self.convergence} event {self.name}"
        if self.is_extended or (self.abstract and self.name != INITIALISATION):
            heading += f" {'extends' if self.is_extended else 'refines'} {' '.join(e.name for e in self.abstract)}"
        return [
            heading,
            *_section("any", (parameter.name for parameter in self.parameters)),
            *_section("where", (*self.parameters, *self.guards)),
            *_section("with", sorted(map(str, self.witnesses))),
            *_section("then", (action.as_action() for action in self.actions)),
            "end",
        ]


@dataclass(frozen=True, eq=False)
class Machine:
    name: str
    context: Context
    abstract: "Machine | None"
    variables: tuple
    """The names of all its variables."""
    declarations: tuple
    """The bindings of those that are new."""
    facts: tuple = ()
    variants: tuple = ()
    events: tuple = ()

    @cached_property
    def chain(self):
        return [*(self.abstract.chain if self.abstract else ()), self]

    def __str__(self):
        refines = f" refines {self.abstract.name}" if self.abstract else ""
        lines = [
            f"machine {self.name}{refines} sees {self.context.name}",
            *_section("variables", self.variables),
            *_section("invariants", (*self.declarations, *self.facts)),
            *_section("variant", self.variants),
            *_section("events", (line for event in self.events for line in event.lines())),
        ]
        return "\n".join([*lines, "end\n"])
