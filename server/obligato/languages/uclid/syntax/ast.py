"""Names the parts of UCLID5's parse tree. There is a class for each rule of `grammars/uclid.lark`.

A field of type `Node` is a token, or else an expression, a type or a statement of any kind.
"""

from __future__ import annotations

from obligato.syntax.trees import Binary as Binary
from obligato.syntax.trees import Bracketed as Bracketed
from obligato.syntax.trees import Node, Rule, child, children_from, items_of

# Several rules have these parts in common.


class Named(Rule):
    """A node that declares one name."""

    name: Node = child(0)


class TypedNames(Rule):
    """A node that declares some names, all of one type."""

    names: list[Node] = items_of(-2)
    type: Node = child(-1)


class Signature(Named):
    """A declaration with parameters and the type of its result."""

    parameters: list[Parameter] = items_of(1)
    type: Node = child(2)


class Code(Rule):
    """A declaration that holds statements."""

    body: Block = child(-1)


class Claim(Rule):
    """A property or an axiom."""

    condition: Node = child(-1)

    @property
    def label(self) -> Node | None:
        """Return the name, which only an axiom may lack."""
        return next(iter(self.name_tokens), None)


class Clause(Rule):
    """A condition that a statement or a contract states."""

    condition: Node = child(0)


class Branching(Rule):
    """A node that runs a block under a condition."""

    condition: Node = child(0)
    body: Block

    @property
    def has_test(self) -> bool:
        return not isinstance(self.condition, FreeChoice | Default)


class AnyImport(Rule):
    @property
    def module(self) -> Node:
        return self.name_tokens[0]


class Postfix(Rule):
    """An expression or a target that is a part, or a changed copy, of another."""

    whole: Node = child(0)


# These are files and declarations.


class File(Rule):
    @property
    def modules(self) -> list[Module]:
        return self.of_kind(Module)


class Broken(Rule):
    """Text that was skipped after a syntax error."""


class Module(Named):
    declarations: list[Node] = items_of(1)
    declaration_list: Declarations = child(1)
    control: Control | None = child(2)


class Declarations(Rule):
    pass


class Variables(TypedNames):
    keyword: Node = child(0)


class LiteralConstant(Rule):
    keyword: Node = child(0)
    names: list[Node] = items_of(1)
    type: Node = child(2)
    value: Node = child(3)


class Names(Rule):
    items: list[Node] = children_from(0)


class TypeDeclaration(Named):
    type: Node | None = child(1)


class Datatype(Named):
    @property
    def constructors(self) -> list[Constructor]:
        return self.of_kind(Constructor)


class Constructor(Named):
    fields: list[Parameter] = items_of(1)


class Parameters(Rule):
    groups: list[Parameter] = children_from(0)


class Parameter(TypedNames):
    pass


class Function(Signature):
    pass


class Define(Signature):
    body: Node = child(3)


class Procedure(Named, Code):
    tag_list: Tags | None = child(0)
    tags: list[Node] = items_of(0)
    name: Node = child(1)
    parameter_list: Parameters = child(2)
    parameters: list[Parameter] = items_of(2)
    result_list: Parameters | None = child(3)
    results: list[Parameter] = items_of(3)
    contract: Contract = child(4)

    @property
    def requires(self) -> list[Requires]:
        return self.contract.of_kind(Requires)

    @property
    def ensures(self) -> list[Ensures]:
        return self.contract.of_kind(Ensures)

    @property
    def modified(self) -> list[Node]:
        return [name for clause in self.contract.of_kind(Modifies) for name in clause.names]

    @property
    def signature_end(self) -> Node:
        """Return the last list in parentheses before the contract."""
        return self.result_list or self.parameter_list


class Tags(Rule):
    pass


class Contract(Rule):
    clauses: list[Node] = children_from(0)


class Requires(Clause):
    pass


class Ensures(Clause):
    pass


class Modifies(Rule):
    names: list[Node] = items_of(0)


class Init(Code):
    pass


class Next(Code):
    pass


class Property(Claim):
    tag_list: Tags | None = child(0)
    tags: list[Node] = items_of(0)
    name: Node = child(1)


class Hyperinvariant(Claim):
    traces: Node = child(0)


class Axiom(Claim):
    pass


class Hyperaxiom(Claim):
    traces: Node = child(0)


class Instance(Named):
    module: Node = child(1)
    ports: list[Port] = children_from(2)


class Port(Rule):
    name: Node = child(0)
    value: Node | None = child(1)


class Group(Named):
    type: Node = child(1)
    members: list[Node] = items_of(2)


class Macro(Named, Code):
    pass


class Synthesis(Signature):
    grammar: GrammarUse | None = child(3)
    goals: list[Node] = items_of(4)


class GrammarUse(Rule):
    name: Node = child(0)

    @property
    def arguments(self) -> list[Node]:
        return [name for names in self.of_kind(Names) for name in names.items]


class SynthesisGoals(Rule):
    pass


class Grammar(Signature):
    productions: list[Production] = children_from(3)


class Production(Named):
    type: Node = child(1)
    _alternatives: list[Node] = children_from(2)

    @property
    def terms(self) -> list[Node]:
        return [term for term in self._alternatives if term.kind != "BAR"]


class AnyOfType(Rule):
    pass


class Oracle(Signature):
    name: Node = child(1)
    parameters: list[Parameter] = items_of(2)
    type: Node = child(3)


class ImportTypes(AnyImport):
    pass


class ImportDefines(AnyImport):
    pass


class ImportConstants(AnyImport):
    pass


class ImportFunctions(AnyImport):
    pass


class ImportSynthesis(AnyImport):
    pass


class ImportModule(AnyImport):
    pass


# These are types.


class AnyType(Rule):
    pass


class PrimitiveType(AnyType):
    token: Node = child(0)


class NamedType(AnyType):
    name: Node = child(-1)

    @property
    def module(self) -> Node | None:
        return self.children[0] if len(self.children) > 1 else None


class ArrayType(AnyType):
    element: Node = child(-1)

    @property
    def indices(self) -> list[Node]:
        return [part for part in self.children[:-1] if part and part.kind != "STAR"]


class MapType(ArrayType):
    pass


class EnumType(AnyType):
    members: list[Node] = items_of(0)


class RecordType(AnyType):
    fields: list[Field] = children_from(0)


class Field(Named):
    type: Node = child(1)


class TupleType(AnyType):
    parts: list[Node] = children_from(0)


class GroupType(Rule):
    element: Node = child(0)


# These are statements.


class Block(Rule):
    locals: list[Local] = items_of(0)
    statements: list[Node] = children_from(1)


class Locals(Rule):
    pass


class Local(TypedNames):
    pass


class Assignment(Rule):
    target_list: Targets = child(0)
    targets: list[Node] = items_of(0)
    value_list: Expressions = child(1)
    values: list[Node] = items_of(1)

    @property
    def pairs(self) -> list[tuple[Node, Node]]:
        """Return each target that has a value, with that value."""
        return list(zip(self.targets, self.values, strict=False))


class Targets(Rule):
    items: list[Node] = children_from(0)


class Assert(Clause):
    pass


class Assume(Clause):
    pass


class Havoc(Rule):
    name: Node = child(0)


class Skip(Rule):
    pass


class Hole(Rule):
    pass


class If(Branching):
    body: Block = child(1)
    otherwise: Block | None = child(2)


class FreeChoice(Rule):
    pass


class Case(Rule):
    arms: list[Arm] = children_from(0)


class Arm(Branching):
    body: Block = child(1)


class Default(Rule):
    pass


class For(Rule):
    index: UntypedIndex | TypedIndex = child(0)
    low: Node = child(1)
    high: Node = child(2)
    body: Block = child(3)


class UntypedIndex(Named):
    pass


class TypedIndex(Named):
    type: Node = child(1)


class While(Branching):
    invariant_list: LoopInvariants = child(1)
    invariants: list[Node] = items_of(1)
    body: Block = child(2)


class LoopInvariants(Rule):
    conditions: list[Node] = children_from(0)


class Call(Rule):
    results: Results | None = child(0)
    callee: Callee = child(1)
    argument_list: Arguments = child(2)
    arguments: list[Node] = items_of(2)

    @property
    def targets(self) -> list[Node]:
        return [target for targets in self.results.of_kind(Targets) for target in targets.items] if self.results else []


class Results(Rule):
    pass


class Callee(Rule):
    name: Node = child(-1)

    @property
    def instances(self) -> list[Node]:
        """Return the path of the instance that has the procedure."""
        return self.name_tokens[:-1]


class Arguments(Rule):
    pass


class Step(Rule):
    name: Node = child(0)


class Paste(Rule):
    name: Node = child(0)


# These are expressions.


class Expressions(Rule):
    items: list[Node] = children_from(0)


class Quantified(Rule):
    quantifier: Node = child(0)
    parameters: list[Parameter] = items_of(1)
    patterns: Patterns | None = child(2)
    body: Node = child(3)


class FiniteQuantified(Named):
    quantifier: Node = child(0)
    name: Node = child(1)
    type: Node = child(2)
    group: Node = child(3)
    body: Node = child(4)


class Patterns(Rule):
    keyword: Node = child(0)
    alternatives: list[Expressions] = children_from(1)


class Between(Rule):
    low: Node = child(0)
    low_sign: Node = child(1)
    middle: Node = child(2)
    high_sign: Node = child(3)
    high: Node = child(4)


class Prefix(Rule):
    sign: Node = child(0)
    operand: Node = child(1)


class Select(Postfix):
    index_list: Expressions = child(1)
    indices: list[Node] = items_of(1)


class Store(Postfix):
    index_list: Expressions = child(1)
    indices: list[Node] = items_of(1)
    value: Node = child(2)


class Update(Postfix):
    field: Node = child(1)
    value: Node = child(2)


class Slice(Postfix):
    high: Node = child(1)
    low: Node = child(2)


class Member(Postfix):
    name: Node = child(1)


class Trace(Postfix):
    number: Node = child(1)


class Primed(Postfix):
    @property
    def variable(self) -> Node:
        """Return the name that is primed. In a target, the prime may wrongly follow a longer expression."""
        return self.whole.token if isinstance(self.whole, Name) else self.whole


class Application(Rule):
    function: Node = child(0)
    arguments: list[Node] = items_of(1)


class Literal(Rule):
    token: Node = child(0)


class Name(Rule):
    token: Node = child(0)


class Tuple(Rule):
    items: list[Node] = items_of(0)


class Conditional(Rule):
    condition: Node = child(0)
    then: Node = child(1)
    otherwise: Node = child(2)


class ConstantArray(Rule):
    value: Node = child(1)
    type: Node = child(2)


class ConstantRecord(Rule):
    fields: list[FieldValue] = children_from(0)


class FieldValue(Rule):
    name: Node = child(0)
    value: Node = child(1)


class Lambda(Rule):
    parameters: list[Parameter] = items_of(0)
    body: Node = child(1)


# These are the parts of a control block.


class Control(Rule):
    commands: list[Node] = children_from(0)


class Command(Rule):
    head: CommandName = child(0)
    option_list: Options | None = child(1)
    options: list[Option] = items_of(1)
    arguments: list[Node] = items_of(2)


class CommandName(Rule):
    name: Node = child(-1)


class Unlabelled(CommandName):
    pass


class Labelled(CommandName):
    label: Node = child(0)


class OnResult(CommandName):
    result: Node = child(0)


class Options(Rule):
    pass


class Option(Rule):
    name: Node = child(0)
    value_list: Expressions | None = child(1)
    values: list[Node] = items_of(1)


class AssignMacro(Rule):
    name: Node = child(1)
    body: Block = child(2)


def name_in(node: Node) -> str:
    """Return the text of an expression that is a plain name, and an empty string for any other."""
    return node.token.text if isinstance(node, Name) else ""


def names_declared_by(node: Node) -> list[str]:
    """Return the names among the node's children, with those in its own list of names."""
    return [name.text for part in (node, *node.of_kind(Names)) for name in part.name_tokens]


def root_of(target: Node) -> Node:
    """Return the name of the variable that a target assigns, in whole or in part."""
    while isinstance(target, Postfix):
        target = target.whole
    return target.token if isinstance(target, Name) else target
