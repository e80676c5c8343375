"""Names the parts of CSP#'s parse tree. There is a class for each rule of `grammars/pat.lark`.

A field of type `Node` is a token, or else a process, a formula, an expression or a statement of any kind.
"""

from __future__ import annotations

from obligato.syntax.trees import Binary as Binary
from obligato.syntax.trees import Bracketed as Bracketed
from obligato.syntax.trees import Node, Rule, child, children_from, items_of

# Several rules have these parts in common.


class Named(Rule):
    """A node that declares one name."""

    name: Node = child(0)


class Abbreviation(Named):
    """A `#define`, with or without parameters."""

    body: Node = child(-1)


class Step(Rule):
    """A process that starts with an event."""

    block: Block | None = child(-3)
    then: Node = child(-1)


class Communication(Step):
    channel: Node = child(0)
    field_list: Parts = child(-4)
    fields: list[Node] = items_of(-4)

    @property
    def subscripts(self) -> list[Node]:
        return [subscript for group in self.of_kind(Subscripts) for subscript in group.items]


class Combination(Rule):
    """Two processes with an operator between them, which can also join any number."""

    left: Node = child(0)
    right: Node = child(-1)


class IndexedCombination(Rule):
    indices: list[Index] = items_of(-2)
    process: Node = child(-1)


class Tested(Rule):
    """A node that has a condition."""

    test: Node = child(0)


class TestedProcess(Tested):
    """A node that runs a process under a condition."""

    then: Node = child(1)


class Update(Rule):
    """An expression that changes a variable."""

    target: Node = child(0)


class WithArguments(Rule):
    @property
    def arguments(self) -> list[Node]:
        return [argument for given in self.of_kind(Arguments) for argument in given.items]


# These are declarations.


class Define(Abbreviation):
    pass


class Macro(Abbreviation):
    parameter_list: Names = child(1)
    parameters: list[Node] = items_of(1)


class Include(Rule):
    file: Node = child(0)


class Import(Rule):
    library: Node = child(0)


class Alphabet(Rule):
    process: Node = child(0)
    events: Events = child(1)


class Assertion(Rule):
    process: Reference = child(0)
    claim: Sanity | Reaches | Refines | Satisfies = child(1)


class Enum(Rule):
    members: list[Node] = items_of(0)


class Variable(Named):
    type: Node | None = child(0)
    name: Node = child(1)
    dimensions: list[Node] = items_of(2)
    bounds: Bounds | None = child(3)
    initial: Node | None = child(4)


class Channel(Named):
    dimensions: list[Node] = items_of(1)
    capacity: Node = child(2)


class Definition(Named):
    parameter_list: Parameters | None = child(1)
    parameters: list[Parameter] = items_of(1)
    body: Node = child(2)


class Names(Rule):
    pass


class Dimensions(Rule):
    pass


class Bounds(Rule):
    low: Node | None = child(0)
    high: Node | None = child(1)


class Anything(Rule):
    pass


class Parameters(Rule):
    pass


class Parameter(Named):
    bounds: Bounds | None = child(1)


class Events(Rule):
    items: list[Event | EachEvent] = children_from(0)


class EachEvent(Rule):
    indices: list[Index] = items_of(0)
    event: Event = child(1)


class Event(Rule):
    name: Node = child(0)
    parts: list[Node] = children_from(1)


class Indices(Rule):
    items: list[Index] = children_from(0)


class Index(Named):
    domain: Span | Arguments = child(1)


class Span(Rule):
    low: Node = child(0)
    high: Node = child(1)


class Arguments(Rule):
    items: list[Node] = children_from(0)


# These are what an assertion claims.


class Sanity(Rule):
    keyword: Node = child(0)


class Reaches(Rule):
    name: Node = child(0)
    optimum: Optimum | None = child(1)


class Refines(Rule):
    model: Node | None = child(0)
    specification: Reference = child(1)


class Satisfies(Rule):
    formula: Node = child(0)


class Optimum(Rule):
    direction: Node = child(0)
    measure: Node = child(1)


class Connective(Rule):
    left: Node = child(0)
    sign: Node = child(1)
    right: Node = child(2)


class Modality(Rule):
    sign: Node = child(0)
    operand: Node = child(1)


class Proposition(Rule):
    name: Node = child(0)
    subscripts: list[Node] = items_of(1)
    _rest: list[Node] = children_from(2)

    @property
    def suffixes(self) -> list[tuple[Node, Node]]:
        """Return each sign that follows the name, such as "." or "!", with the value after it."""
        return list(zip(self._rest[::2], self._rest[1::2], strict=True))


# These are processes.


class Interleave(Combination):
    pass


class Parallel(Combination):
    pass


class Choice(Combination):
    pass


class Internal(Combination):
    pass


class External(Combination):
    pass


class Interrupt(Rule):
    first: Node = child(0)
    second: Node = child(1)


class Sequence(Rule):
    first: Node = child(0)
    second: Node = child(1)


class Hide(Rule):
    process: Node = child(0)
    events: Events = child(1)


class Guard(TestedProcess):
    pass


class Prefix(Step):
    event: Event = child(0)


class Silent(Step):
    pass


class Send(Communication):
    pass


class Receive(Communication):
    @property
    def test(self) -> Node | None:
        return next((condition.test for condition in self.of_kind(Condition)), None)


class Case(Rule):
    default: Node | None = child(-1)

    @property
    def arms(self) -> list[Arm]:
        return self.of_kind(Arm)


class Conditional(TestedProcess):
    keyword: Node = child(0)
    test: Node = child(1)
    then: Node = child(2)
    otherwise: Node | None = child(3)


class Ifb(TestedProcess):
    pass


class Arm(TestedProcess):
    pass


class Atomic(Rule):
    process: Node = child(0)


class Assert(Rule):
    test: Node = child(0)


class Skip(Rule):
    pass


class Stop(Rule):
    pass


class InterleaveEach(IndexedCombination):
    pass


class ExternalEach(IndexedCombination):
    pass


class Each(IndexedCombination):
    sign: Node = child(0)


class Copies(Rule):
    count: Node = child(0)
    process: Node = child(1)


class Unbounded(Rule):
    pass


class Reference(WithArguments):
    name: Node = child(0)


class Subscripts(Rule):
    items: list[Node] = children_from(0)


class Condition(Tested):
    pass


class Parts(Rule):
    pass


# These are statements and expressions.


class Block(Rule):
    statements: list[Node] = children_from(0)


class Nothing(Rule):
    pass


class Local(Named):
    dimensions: list[Node] = items_of(1)
    initial: Node | None = child(2)


class Branch(Tested):
    test: Node = child(1)
    body: Node = child(2)

    @property
    def otherwise(self) -> Node | None:
        return self.children[3] if len(self.children) > 3 else None


class Loop(Tested):
    body: Node = child(1)


class Assignment(Update):
    value: Node = child(1)


class Increment(Update):
    sign: Node = child(1)


class Less(Rule):
    left: Node = child(0)
    right: Node = child(1)


class Greater(Rule):
    left: Node = child(0)
    right: Node = child(1)


class PrefixOperator(Rule):
    sign: Node = child(0)
    operand: Node = child(1)


class Fold(Rule):
    sign: Node = child(0)
    indices: list[Index] = items_of(1)
    body: Node = child(2)


class Method(WithArguments):
    owner: Node = child(0)
    name: Node = child(1)


class New(WithArguments):
    type: Node = child(0)


class List(Rule):
    items: list[Node] = children_from(0)


class Repeated(Rule):
    value: Node = child(0)
    count: Node = child(1)


class Literal(Rule):
    token: Node = child(0)


class Name(Rule):
    token: Node = child(0)
    subscripts: list[Node] = children_from(1)


class Call(Rule):
    name: Node = child(0)
    arguments: list[Node] = children_from(1)


Operation = Binary | Less | Greater
"""The grammar drops the signs `<` and `>`, since they are brackets elsewhere."""


def sign_of(node: Node) -> str:
    """Return the sign of a binary operator, and an empty string for any other node."""
    match node:
        case Binary():
            return node.sign.text
        case Less():
            return "<"
        case Greater():
            return ">"
    return ""


def plain_name_in(node: Node) -> Node | None:
    """Return the token of an expression that is a name with no subscript."""
    return node.token if isinstance(node, Name) and not node.subscripts else None
