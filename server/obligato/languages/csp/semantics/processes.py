"""Checks processes, and builds them as tuples:

("stop",) · ("skip",) · ("call", name, arguments, site) · ("prefix", event or None, parts, block or None, then, site)
("send", channel, index, parts, block, then, site) · ("receive", channel, index, patterns, test, block, then, site)
("guard", test, P) · ("case", ((test, P), …), is a step, site) · ("assert", test, site) · ("atomic", P)
("sequence" | "interrupt", P, Q) · ("hide", P, events) · ("copies", count or None, P)
("choice" | "external" | "internal" | "interleave" | "parallel", (P, …), site)
("each", one of those, indices, P, site)
"""

from dataclasses import dataclass, replace

from obligato.core.codes import Code
from obligato.core.messages import counted
from obligato.languages.csp.semantics.program import TRUE, Tree, walk
from obligato.languages.csp.semantics.values import Values
from obligato.syntax.trees import Node

STOP: Tree = ("stop",)
SKIP: Tree = ("skip",)
JOINS = ("interleave", "parallel", "choice", "internal", "external")
EACH = {"||": "parallel", "[]": "choice", "<>": "internal"}
_VARIABLE_IN_INPUT = (
    "an input cannot name a variable: to store the value, write c?v{x = v}, and to wait for one, write c?[v == x]v"
)


@dataclass(frozen=True)
class Processes:
    values: Values
    owner: str = ""

    def process(self, node: Node) -> Tree:
        """A watched one gets a guard that is always true: a list of its number and of the names bound around it."""
        if (number := self.values.scope.watched.get(node)) is None:
            return self.unwatched(node)
        bound = self.values.scope.bound_at[number] = dict(self.values.bound)
        return ("guard", ("list", (("n", number), *bound.values())), self.unwatched(node))

    def unwatched(self, node: Node) -> Tree:
        values, site = self.values, self.values.scope.site(node[0] if node.children and node[0] else node)
        match node.kind:
            case "stop" | "skip":
                return (node.kind,)
            case "bracketed":
                return self.process(node[0])
            case "reference":
                return self.reference(node)
            case kind if kind in JOINS:
                operands = []
                while node.kind == kind:
                    operands.append(node[-1])
                    node = node[0]
                return (kind, tuple(map(self.process, reversed([*operands, node]))), site)
            case "sequence" | "interrupt":
                return (node.kind, self.process(node[0]), self.process(node[1]))
            case "hide":
                return ("hide", self.process(node[0]), self.events(node[1]))
            case "guard":
                return ("guard", values.test(node[0]), self.process(node[1]))
            case "prefix":
                name, parts = self.event(node[0])
                values.scope.events[self.owner].append((name, node[0].location))
                return ("prefix", name, parts, node[1] and values.block(node[1]), self.process(node[-1]), site)
            case "silent":
                return ("prefix", None, (), node[0] and values.block(node[0]), self.process(node[-1]), site)
            case "send" | "receive":
                return self.communication(node)
            case "case":
                arms = [(values.test(arm[0]), self.process(arm[1])) for arm in node.of_kind("arm")]
                return ("case", (*arms, (TRUE, self.process(node[-1]) if node[-1] else SKIP)), True, site)
            case "conditional":
                otherwise = self.process(node[3]) if node[3] else SKIP
                return (
                    "case",
                    ((values.test(node[1]), self.process(node[2])), (TRUE, otherwise)),
                    node[0].text == "if",
                    site,
                )
            case "ifb":
                return ("case", ((values.test(node[0]), self.process(node[1])),), True, site)
            case "atomic":
                return ("atomic", self.process(node[0]))
            case "assert":
                return ("assert", values.test(node[0]), site)
            case "copies":
                return (
                    "copies",
                    None if node[0].kind == "unbounded" else values.scalar(node[0]),
                    self.process(node[1]),
                )
        inner, indices = values.indices(node[-2])
        kind = EACH[node[0].text] if node.kind == "each" else node.kind.removesuffix("_each")
        return ("each", kind, indices, replace(self, values=inner).process(node[-1]), site)

    def reference(self, node: Node) -> Tree:
        scope = self.values.scope
        arguments = tuple(self.values.value(argument) for given in node.children[1:] for argument in given.children)
        if not (symbol := scope.find(node[0], "process")):
            return STOP
        if len(arguments) != (wanted := len(symbol.declaration[1].children) if symbol.declaration[1] else 0):
            scope.error(Code.ARITY, node, f"{node[0].text} takes {counted(wanted, 'argument')}, not {len(arguments)}")
            return STOP
        return ("call", node[0].text, arguments, scope.site(node))

    def event(self, node: Node) -> tuple[str, Tree]:
        if symbol := self.values.scope.symbols.get(node[0].text):
            self.values.scope.warn(
                Code.EVENT_NAME, node[0], f"this event has the name of a {symbol.kind}, which PAT refuses"
            )
        return node[0].text, tuple(map(self.values.scalar, node.children[1:]))

    def events(self, node: Node) -> Tree:
        """Each as (indices, name, parts, site)."""
        found = []
        for item in node.children:
            values, indices = self.values.indices(item[0]) if item.kind == "each_event" else (self.values, ())
            event = item[1] if indices else item
            parts = tuple(map(values.scalar, event.children[1:]))
            found.append((indices, event[0].text, parts, values.scope.site(event)))
        return tuple(found)

    def communication(self, node: Node) -> Tree:
        values, (parts,) = self.values, node.of_kind("parts")
        found, site = (
            values.channel(node[0], [i for s in node.of_kind("subscripts") for i in s.children]),
            values.scope.site(node[0]),
        )
        values.scope.events[self.owner].append((node[0].text, node[0].location))
        fields = []
        for part in parts.children:
            plain = node.kind == "receive" and part.kind == "name" and len(part.children) == 1
            if plain and part[0].text not in values.bound and part[0].text not in values.scope.symbols:
                values, unique = values.binding(part[0].text)
                values.scope.binders[part[0].text].add(node)
                fields.append(("bind", unique))
            else:
                fields.append(field := values.value(part))
                if node.kind == "receive" and any(inner[0] in ("cell", "row") for inner in walk(field)):
                    values.fail(part, _VARIABLE_IN_INPUT)
        test = (
            ([values.test(part[0]) for part in node.of_kind("condition")] or [TRUE]) if node.kind == "receive" else []
        )
        block, then = node[-3] and values.block(node[-3]), replace(self, values=values).process(node[-1])
        return (node.kind, found[0].name, found[1], tuple(fields), *test, block, then, site) if found else STOP


def first_calls(process: Tree) -> list[Tree]:
    """Those that are made before any event, whatever the parameters and variables are."""
    match process[0]:
        case "call":
            return [process]
        case "choice" | "external" | "interleave" | "parallel":
            return [call for part in process[1] for call in first_calls(part)]
        case "sequence" | "hide" | "atomic" | "interrupt":
            return first_calls(process[1]) + (first_calls(process[2]) if process[0] == "interrupt" else [])
    return []
