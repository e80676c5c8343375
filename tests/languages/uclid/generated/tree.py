"""The generator's own tree of a UCLID5 model. Every value is a small whole number."""

from dataclasses import dataclass, field
from enum import Enum, auto


class Type(Enum):
    """The value of a member is how many values the type has."""

    BOOLEAN = 2
    BITS = 4


@dataclass(frozen=True)
class Literal:
    type: Type
    value: int


@dataclass(frozen=True)
class Name:
    name: str
    type: Type
    instance: str = ""
    is_primed: bool = False
    is_old: bool = False
    trace: int | None = None


@dataclass(frozen=True)
class Operation:
    sign: str
    operands: tuple


@dataclass(frozen=True)
class Define:
    name: str
    parameter: Name
    body: object


@dataclass(frozen=True)
class Use:
    define: Define
    argument: object


@dataclass(eq=False)
class Claim:
    condition: object
    is_relational: bool = False


class Temporal(Enum):
    ALWAYS = "G({goal})"
    EVENTUALLY = "F({goal})"
    UNTIL = "U({first}, {goal})"
    NEXT_RESPONSE = "G({first} ==> X({goal}))"
    RESPONSE = "G({first} ==> F({goal}))"


@dataclass(eq=False)
class Property(Claim):
    name: str = ""
    temporal: Temporal | None = None
    first: object = None
    """The other operand of a temporal formula, whose goal is `condition`."""


@dataclass
class Assign:
    target: Name
    value: object


@dataclass
class Havoc:
    target: Name


@dataclass
class Asserts:
    claims: list


@dataclass
class Assume:
    claim: Claim


@dataclass
class If:
    condition: object
    """None chooses freely."""
    then: list
    otherwise: list
    is_case: bool = False


@dataclass
class Twice:
    """A `for` with two rounds."""

    body: list


@dataclass(eq=False)
class While:
    condition: object
    invariants: list
    body: list


@dataclass(eq=False)
class Procedure:
    name: str
    is_inline: bool
    parameter: Name | None
    result: Name | None
    locals: list = field(default_factory=list)
    modifies: list = field(default_factory=list)
    """The variables that it and the procedures of its own module that it calls may write."""
    requires: list = field(default_factory=list)
    ensures: list = field(default_factory=list)
    body: list = field(default_factory=list)

    @property
    def is_trusted(self):
        """Return whether it has a contract and no body."""
        return not self.is_inline and not self.body


@dataclass
class Call:
    instance: str
    procedure: Procedure
    argument: object
    target: Name | None


@dataclass
class Step:
    instance: str


@dataclass
class Instance:
    module: "Module"
    ports: dict


class Kind(Enum):
    VAR = "var"
    INPUT = "input"
    OUTPUT = "output"
    SHARED = "sharedvar"
    CONSTANT = "const"


class Method(Enum):
    BMC = auto()
    INDUCTION = auto()
    VERIFY = auto()


@dataclass
class Command:
    label: str
    method: Method
    depth: int = 0
    procedure: Procedure | None = None
    chosen: list | None = None
    """Its `properties`."""
    also_assumed: list = field(default_factory=list)
    """Its `pre`, which it has only beside `properties`."""


@dataclass(eq=False)
class Module:
    name: str
    file: str
    variables: dict = field(default_factory=dict)
    """The kind of each, by its `Name`."""
    defines: list = field(default_factory=list)
    instances: dict = field(default_factory=dict)
    procedures: list = field(default_factory=list)
    axioms: list = field(default_factory=list)
    init: list = field(default_factory=list)
    next: list = field(default_factory=list)
    properties: list = field(default_factory=list)
    commands: list = field(default_factory=list)

    def inside(self, instance):
        return self.instances[instance].module if instance else self

    def of_kind(self, *kinds):
        return [name for name, kind in self.variables.items() if kind in kinds]


@dataclass
class Model:
    modules: list
    roots: list
    """The modules that no other holds an instance of."""
    given: list
    compares_traces: bool


def statements_in(block):
    """Yield the statements at any depth. Calls are not followed."""
    for statement in block:
        yield statement
        if isinstance(statement, If):
            yield from statements_in([*statement.then, *statement.otherwise])
        elif isinstance(statement, Twice | While):
            yield from statements_in(statement.body)


def all_statements(module):
    return statements_in([*module.init, *module.next, *(one for p in module.procedures for one in p.body)])


def names_in(expression):
    if isinstance(expression, Name):
        return [expression]
    if isinstance(expression, Use):
        return names_in(expression.argument)
    if isinstance(expression, Operation):
        return [name for operand in expression.operands for name in names_in(operand)]
    return []
