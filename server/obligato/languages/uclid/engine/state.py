"""Says where each variable of each instance lives, and evaluates expressions to terms."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, cast

from obligato.languages.uclid.engine.terms import Term, Terms, TermValue, width_of
from obligato.languages.uclid.semantics.ops import FIRST_ORDER, VARIABLES, Op
from obligato.languages.uclid.semantics.payloads import LiteralValue, Path
from obligato.languages.uclid.semantics.program import Claim, Expression, Module
from obligato.languages.uclid.semantics.types import Bits, Type

_BAD_SLICE = "the bounds of a slice are not constants within the bit-vector"
Store = dict[Any, Term]
"""A key is a variable's path, a `Local`, a `Primed` or a `WasPrimed`."""


@dataclass(frozen=True)
class Primed:
    """The key of the new value that the `next` of an instance has given to a variable, until that `next` ends."""

    instances: Path
    place: Path


@dataclass(frozen=True)
class WasPrimed:
    """The key of the condition under which the new value counts. Without it, the new value counts on every path."""

    primed: Primed


class Frame:
    """One instance of a module, or the main module."""

    def __init__(self, module: Module, path: Path = (), parent: "Frame | None" = None) -> None:
        self.module, self.path, self.parent = module, path, parent
        self.ports = parent.module.instances[path[-1]].ports if parent else {}
        self.children = {name: Frame(inner.module, (*path, name), self) for name, inner in module.instances.items()}

    def at(self, path: Path) -> "Frame":
        return self.children[path[0]].at(path[1:]) if path else self

    def descendants(self) -> Iterator["Frame"]:
        """Yield each instance before the module that holds it, and this frame last."""
        for child in self.children.values():
            yield from child.descendants()
        yield self

    def place(self, name: str) -> Path:
        """Return the path at which a variable is stored. A bound output or shared variable is the parent's variable."""
        if self.parent and name in self.ports:
            return self.parent.place(self.ports[name].path[0])
        return (*self.path, name)

    @cached_property
    def changed_by_instances(self) -> set[Path]:
        """Return the places that can change in the middle of its `next`, since an instance commits at once."""
        return {place for child in self.children.values() for place in child.places("output", "sharedvar")}

    def constant_key(self, constant: Expression) -> tuple[str, Path]:
        """Return the key of a constant. Each instance has its own constants, and those of other modules are shared."""
        module, path = constant.constant
        return ("", self.path + path) if module == self.module.name else (module, path)

    def places(self, *kinds: str) -> dict[Path, Type]:
        """Return the places of its variables of these kinds, and of those of its instances. A bound input has none."""
        return {
            frame.place(name): type_
            for frame in reversed(list(self.descendants()))
            for name, (kind, type_) in frame.module.variables.items()
            if kind in kinds and not (kind == "input" and name in frame.ports)
        }


class View(NamedTuple):
    """All that an expression can see."""

    frame: Frame
    stores: list[Store]
    """There is one store for each copy of the system."""
    copy: int
    step: int
    entry: list[Store] | None
    """These are the stores when the procedure was entered."""
    bound: Mapping[Any, Any]
    """These are the values of quantified variables, and of the parameters of a define."""
    expansions: dict[Any, Term]
    """These are the values of defines, which may use each other many times over.

    A view serves one expression, so no store changes.
    """


class Evaluator:
    """Evaluates expressions in the states of one or more copies of a system."""

    def __init__(self, main: Module, copies: int) -> None:
        self.terms, self.root, self.copies = Terms(), Frame(main), copies
        self.variables = self.root.places("var", "output", "sharedvar")
        self.inputs = self.root.places("input")
        self.constants: dict[tuple[str, Path], Term] = {}
        self.states: dict[int, list[Store]] = {}
        """These are the stores after each step. Those before the first step are arbitrary."""

    def arbitrary(self, places: Mapping[Path, Type]) -> Store:
        return {place: self.terms.fresh(type_) for place, type_ in places.items()}

    def state(self, step: int) -> list[Store]:
        if step not in self.states:
            assert step < 0, step
            self.states[step] = [self.arbitrary(self.variables | self.inputs) for _ in range(self.copies)]
        return self.states[step]

    def view(self, step: int, copy: int = 0) -> View:
        return View(self.root, self.state(step), copy, step, None, bound={}, expansions={})

    def truth_at(self, claim: Claim, step: int) -> Term:
        """Return the term that says that the claim holds after the step. One that names no trace is about each copy."""
        copies = range(1 if claim.copies else self.copies)
        return self.terms.all_of(*(self.value(claim.condition, self.view(step, copy)) for copy in copies))

    def _read(self, expression: Expression, view: View) -> Term:
        """Return the value of a state variable. A bound input has the value of its port."""
        path = expression.path
        frame, name = view.frame.at(path[:-1]), path[-1]
        if frame.parent and name in frame.ports and frame.module.variables[name].kind == "input":
            return self.value(
                frame.ports[name], View(frame.parent, view.stores, view.copy, view.step, None, bound={}, expansions={})
            )
        store, place = view.stores[view.copy], frame.place(name)
        return self.new_value(store, Primed(frame.path, place)) if expression.op is Op.PRIMED else store[place]

    def new_value(self, store: Store, key: Primed) -> Term:
        """Return the value of x', which is that of x wherever nothing has been assigned to it."""
        if key not in store:
            return store[key.place]
        return self.terms.ite(store.get(WasPrimed(key), self.terms.true), store[key], store[key.place])

    def value(self, expression: Expression, view: View) -> Term:
        op, type_, args, value = expression
        terms = self.terms
        if op in VARIABLES:
            return self._read(expression, view)
        if op in FIRST_ORDER:
            return terms.apply(op, type_, tuple([self.value(arg, view) for arg in args]))
        # Python 3.11 is slow to read a member of an enum, so the commonest cases come first.
        match op:
            case Op.LITERAL:
                return terms.literal(type_, cast(LiteralValue, value))
            case Op.LOCAL:
                term: Term = view.bound[value] if value in view.bound else view.stores[view.copy][value]
                return term
            case Op.FIELD:
                return terms.field_of(self.value(args[0], view), expression.field, type_)
            case Op.FUNCTION if not expression.function.obstacle:
                return terms.apply(op, type_, tuple([self.value(arg, view) for arg in args]), expression.function)
            case Op.CONSTANT:
                key = view.frame.constant_key(expression)
                if key not in self.constants:
                    self.constants[key] = terms.fresh(type_)
                return self.constants[key]
            case Op.DEFINE:
                define = expression.define
                given = {
                    parameter.value: self._argument(arg, view)
                    for parameter, arg in zip(define.parameters, args, strict=True)
                }
                use = (define, id(view.stores), view.copy, *given.values())
                if use not in view.expansions:
                    view.expansions[use] = self.value(define.body, view._replace(bound=given))
                return view.expansions[use]
            case Op.INSIDE:
                return self.value(args[0], view._replace(frame=view.frame.at(expression.path), expansions={}))
            case Op.ITE:
                condition = self.value(args[0], view)
                if condition.op is Op.LITERAL:
                    return self.value(args[1] if condition.value else args[2], view)
                return terms.ite(condition, self.value(args[1], view), self.value(args[2], view))
            case Op.UPDATE:
                return terms.with_field(self.value(args[0], view), expression.number, self.value(args[1], view), type_)
            case Op.SLICE:
                whole, bounds = self.value(args[0], view), self._bounds(expression, view)
                return terms.extract(whole, *bounds) if bounds else terms.unsupported(type_, _BAD_SLICE)
            case Op.TRACE:
                return self.value(args[0], view._replace(copy=min(expression.number, self.copies - 1)))
            case Op.OLD | Op.HISTORY:
                return self._earlier(expression, view)
            case Op.FORALL | Op.EXISTS:
                variables = [terms.variable(local.type) for local in expression.bound_variables]
                names = {
                    local.value: terms.spread(variable)
                    for local, variable in zip(expression.bound_variables, variables, strict=True)
                }
                body, *patterns = (self.value(arg, view._replace(bound={**view.bound, **names})) for arg in args)
                return terms.quantified(op, variables, body, patterns)
            case Op.FINITE_FORALL | Op.FINITE_EXISTS:
                local = expression.bound_variables[0].local
                views = [view._replace(bound={**view.bound, local: member}) for member in self._argument(args[1], view)]
                instances = [self.value(args[0], inner) for inner in views]
                return terms.junction(Op.AND if op is Op.FINITE_FORALL else Op.OR, instances)
            case Op.UNSUPPORTED:
                return terms.unsupported(type_, expression.reason)
            case Op.FUNCTION:
                return terms.unsupported(type_, expression.function.obstacle)
            case Op.PATTERN:
                return terms.node(op, type_, tuple([self.value(arg, view) for arg in args]))
        return terms.apply(op, type_, tuple([self.value(arg, view) for arg in args]), cast("TermValue", value))

    def _earlier(self, expression: Expression, view: View) -> Term:
        """Return the value of `old`, `past` or `history`. In a procedure, `old` looks back to its entry."""
        (subject,) = expression.args
        is_old = expression.op is Op.OLD
        stores = view.entry if is_old and view.entry else self.state(view.step - expression.number)
        for part in subject.walk():
            if part.op is Op.LOCAL and part.value not in view.bound and part.value not in stores[0]:
                return self.terms.unsupported(expression.type, f"the local variable {part.local.name} has no old value")
        return self.value(subject, view._replace(stores=stores))

    def _argument(self, expression: Expression, view: View) -> Any:
        """Return a term, or for a group, a tuple of terms."""
        if expression.op is Op.GROUP:
            return tuple(self.value(member, view) for member in expression.args)
        return self.value(expression, view)

    def _bounds(self, slice_: Expression, view: View) -> tuple[int, int] | None:
        """Return the high and the low bound of a slice, or None unless they are constants within the bit-vector."""
        whole, high, low = slice_.args[0], self.value(slice_.args[1], view), self.value(slice_.args[2], view)
        known = high.op is Op.LITERAL and low.op is Op.LITERAL and 0 <= low.number <= high.number < width_of(whole.type)
        return (high.number, low.number) if known else None

    def updated(self, target: Expression, new: Term, view: View) -> Term:
        """Return the value of the variable at the root of the target, once the target has the new value."""
        if target.op not in (Op.FIELD, Op.SLICE):
            return new
        terms, container = self.terms, target.args[0]
        whole = self.value(container, view)
        if target.op is Op.FIELD:
            whole = terms.with_field(whole, target.field.position, new, whole.type)
        elif bounds := self._bounds(target, view):
            (high, low), width = bounds, width_of(whole.type)
            if low:
                new = terms.apply(Op.CONCAT, Bits(high + 1), (new, terms.extract(whole, low - 1, 0)))
            above = terms.extract(whole, width - 1, high + 1) if high + 1 < width else None
            whole = terms.apply(Op.CONCAT, whole.type, (above, new)) if above else new
        else:
            whole = terms.unsupported(whole.type, _BAD_SLICE)
        return self.updated(container, whole, view)
