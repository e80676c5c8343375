"""Checks an event statically: what it refines, its parameters, guards and actions, and its convergence."""

from obligato.core.codes import Code
from obligato.core.messages import listing
from obligato.core.problems import Note, Problem, UnknownName
from obligato.languages.eventb.semantics.contexts import check_clause, warn_of_assumed_theorems
from obligato.languages.eventb.semantics.scope import Labels, Role, Scope, Symbol
from obligato.languages.eventb.semantics.typed import Clause, Event, Machine
from obligato.languages.eventb.semantics.witnesses import check_witnesses
from obligato.languages.eventb.syntax.components import INITIALISATION, Convergence, Element, EventSyntax
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, assigned, right_sides
from obligato.languages.eventb.syntax.formula.types import Type

GENERATED_LABEL = "GEN"


def not_disappearing(name: str, symbol: Symbol) -> str:
    """Return why the name may not be used, if this refinement drops that variable. This is a `Restriction`."""
    if symbol.role is not Role.DISAPPEARING:
        return ""
    return f"'{name}' is not a variable of this machine: only invariants, witnesses and theorems may mention it"


class EventChecker:
    """A checker checks one event, once. `complete` and `intact` become the flags of the typed `Event`."""

    def __init__(self, syntax: EventSyntax, abstract: Machine | None, has_variant: bool, scope: Scope) -> None:
        self.syntax, self.abstract_machine, self.has_variant, self.scope = syntax, abstract, has_variant, scope
        self.name, self.location = syntax.name
        self.is_initialisation = self.name == INITIALISATION
        self.labels = Labels(scope, syntax.guards + syntax.actions)
        self.complete = True
        self.intact = not scope.file.has_gap(syntax.extent.span)

    def _error(self, code: Code, message: str, element: Element | None = None, *related: Note) -> None:
        """Report an error after which it is not known what the event does."""
        self.scope.error(code, element.location if element else self.location, message, *related)
        self.intact = False

    def check(self) -> Event:
        abstract = self._abstract_events()
        base = abstract[0] if self.syntax.extended and abstract else None
        if self.is_initialisation and (self.syntax.parameters or self.syntax.guards):
            self._error(Code.INITIALISATION, f"{INITIALISATION} cannot have parameters or guards")
        if base:
            for clause in base.guards + base.actions:
                self.labels.taken[clause.label] = clause.location
        parameters, guards = self._parameters_and_guards(abstract, base)
        actions = self._actions(base)
        witnesses = check_witnesses(self.syntax, abstract, parameters, self.scope) if self.intact else ()
        complete = self.complete and (not base or base.complete)
        intact = self.intact and witnesses is not None and all(event.intact for event in abstract)
        convergence = self._convergence(abstract)
        return Event(
            name=self.name,
            location=self.location,
            syntax=self.syntax,
            convergence=convergence,
            abstract=abstract,
            parameters=parameters,
            guards=guards,
            witnesses=witnesses or (),
            actions=actions,
            complete=complete,
            intact=intact,
        )

    def _abstract_events(self) -> tuple[Event, ...]:
        """Return the events that this one refines, and report each name that is none."""
        machine, targets = self.abstract_machine, self.syntax.refines
        known = machine.events_by_name if machine else {}
        if self.is_initialisation:
            if any(target.text != INITIALISATION for target in targets):
                self.scope.warn(Code.INITIALISATION, self.location, f"{INITIALISATION} refines only {INITIALISATION}")
            if self.syntax.extended and not machine:
                self._error(Code.REFINEMENT, "this machine refines none, so there is no event to extend")
            return (known[INITIALISATION],) if machine else ()
        refined: dict[str, Event] = {}
        for text, location in targets:
            if text in known and text != INITIALISATION:
                refined[text] = known[text]
                continue
            message = f"no other event can refine {INITIALISATION}"
            similar = self.scope.suggestions.similar(text, (name for name in known if name != text), 1, 0.6)
            if text not in known:
                advice = "".join(f": did you mean '{name}'?" for name in similar)
                message = f"{machine.name} has no event '{text}'{advice}" if machine else "this machine refines none"
            self.scope.problems.append(Problem(Code.UNKNOWN_EVENT, location, message, details=UnknownName(similar)))
            self.intact = False
        if self.syntax.extended and len(targets) != 1:
            self._error(Code.REFINEMENT, "an extended event refines exactly one event")
        if self.name in known and self.name not in refined and self.intact:
            self.scope.warn(
                Code.REFINEMENT, self.location, f"'{self.name}' does not refine the abstract event of that name"
            )
        self._check_merge(list(refined.values()))
        return tuple(refined.values())

    def _check_merge(self, events: list[Event]) -> None:
        """Check that merged events have the same actions, and agree on the types of their parameters."""
        types: dict[str, Type | None] = {}
        for event in events:
            if {a.label: a.formula for a in event.actions} != {a.label: a.formula for a in events[0].actions}:
                message = f"'{events[0].name}' and '{event.name}' cannot be merged: their actions or labels differ"
                self._error(Code.MERGE, message)
            for name, type_ in event.parameters.items():
                if types.setdefault(name, type_) != type_:
                    self._error(Code.MERGE, f"the merged events give the parameter '{name}' different types")

    def _parameters_and_guards(
        self, abstract: tuple[Event, ...], base: Event | None
    ) -> tuple[dict[str, Type | None], tuple[Clause, ...]]:
        """Return the parameters' types and the guards, with those inherited from the extended event `base` first."""
        scope, names = self.scope, []
        inherited_parameters = base.parameters if base else {}
        for name, type_ in inherited_parameters.items():
            if name in scope.symbols:
                self._error(
                    Code.DUPLICATE_NAME, f"the inherited parameter '{name}' is a {scope.symbols[name].role} here"
                )
            else:
                scope.inherit(name, Symbol(Role.PARAMETER, self.location, type_))
                names.append(name)
        declared = [name.text for name in self.syntax.parameters if scope.declare(name, Role.PARAMETER)]
        self.intact &= len(declared) == len(self.syntax.parameters)
        inherited_guards = base.guards if base else ()
        guards = [guard for guard in inherited_guards if guard.theorem or self._may_inherit(guard)]
        for element in self.syntax.guards:
            restriction = None if element.theorem else not_disappearing
            if guard := check_clause(element, "grd", self.labels, restriction=restriction, types=True):
                guards.append(guard)
            else:
                self.complete = False
        warn_of_assumed_theorems(self.syntax.guards, "a guard", scope)
        parameters = scope.types_of(names + declared, "a guard")
        for name, type_ in (item for event in abstract for item in event.parameters.items()):
            if type_ and parameters.get(name) not in (None, type_):
                self._error(
                    Code.TYPE, f"the parameter '{name}' is of type {type_} in the abstract event, so it must be here"
                )
        return parameters, tuple(guard for guard in guards if not self._mentions_gone_variable(guard))

    def _mentions_gone_variable(self, clause: Clause) -> bool:
        """Return whether the clause mentions a variable that an earlier refinement dropped.

        No formula here can mention such a variable, so an inherited theorem about it says nothing of use.
        """
        return any(self.scope.symbols[name].role is Role.GONE for name in clause.formula.free)

    def _may_inherit(self, clause: Clause) -> bool:
        """Return whether the clause uses no variable that this refinement drops, and report it if it does."""
        for name in clause.formula.free:
            symbol = self.scope.symbols.get(name)
            if symbol and symbol.role is Role.DISAPPEARING:
                message = f"this inherits '{clause.label}', which uses '{name}': keep that variable, or use 'refines'"
                self._error(Code.NOT_ALLOWED, message, None, Note(clause.location, "inherited from here"))
                return False
        return True

    def _actions(self, base: Event | None) -> tuple[Clause, ...]:
        inherited = base.actions if base else ()
        actions = [action for action in inherited if self._may_inherit(action)]
        if base and self.is_initialisation:  # What the abstraction left unassigned may be assigned now.
            actions = [action for action in actions if action.element]
        targets = {variable.value: action for action in actions for variable in assigned(action.formula)}
        for element in self.syntax.actions:
            action = check_clause(element, "act", self.labels, "assignment", not_disappearing)
            if action and self._may_assign(action, targets):
                actions.append(action)
            else:
                self.intact = False
        if self.is_initialisation and self.intact:
            actions += self._default_initialisation(targets)
        return tuple(actions)

    def _may_assign(self, action: Clause, targets: dict[str, Clause]) -> bool:
        """Return whether the action is allowed, and report it if not. Its variables are added to `targets`."""
        assert action.element
        locate, symbols = action.element.formula.locate, self.scope.symbols
        for variable in assigned(action.formula):
            name, place = variable.value, locate(variable.span)
            if name.endswith("'") or symbols[name].role is not Role.VARIABLE:
                role = "new value" if name.endswith("'") else symbols[name].role
                self.scope.error(Code.NOT_ALLOWED, place, f"'{name}' is a {role}, and only a variable can be assigned")
                return False
            if name in targets:
                note = Note(targets[name].location, "it is first assigned here")
                self.scope.error(Code.DOUBLE_ASSIGNMENT, place, f"'{name}' is assigned twice in this event", note)
                return False
            targets[name] = action
        if not self.is_initialisation:
            return True
        for side in right_sides(action.formula):
            for name, use in side.free.items():
                if name in symbols and symbols[name].role is Role.VARIABLE:
                    self.scope.error(
                        Code.INITIALISATION, locate(use.span), f"'{name}' has no value yet, so cannot be read"
                    )
                    return False
        return True

    def _default_initialisation(self, targets: dict[str, Clause]) -> list[Clause]:
        """Return an action that gives any value to the variables that nothing initialises, if there are some."""
        unassigned = [
            make.identifier(name, symbol.type)
            for name, symbol in self.scope.symbols.items()
            if symbol.role is Role.VARIABLE and symbol.type and name not in targets
        ]
        if not unassigned:
            return []
        if self.syntax.extent != self.location:
            names = listing(f"'{variable.value}'" for variable in unassigned)
            self.scope.warn(Code.UNINITIALISED, self.location, f"nothing initialises {names}, so any value is possible")
        return [Clause(GENERATED_LABEL, Formula(Op.BECOMES_SUCH, (*unassigned, make.TRUTH)), self.location)]

    def _convergence(self, abstract: tuple[Event, ...]) -> Convergence:
        """Return the convergence that the event is checked with, which is ordinary if its own is not allowed."""
        claimed = self.syntax.convergence
        inherited = min((event.convergence for event in abstract), default=None)
        if claimed is Convergence.ORDINARY:
            if inherited is Convergence.ANTICIPATED:
                message = "the abstract event is anticipated, so this one should be anticipated or convergent"
                self.scope.warn(Code.CONVERGENCE, self.location, message)
            return claimed
        if self.is_initialisation:
            reason = f"{INITIALISATION} happens once"
        elif inherited is Convergence.ORDINARY:
            reason = "it refines an ordinary event"
        elif claimed is Convergence.CONVERGENT and inherited is not claimed and not self.has_variant:
            reason = "the machine has no variant"
        else:
            return claimed
        self.scope.warn(
            Code.CONVERGENCE, self.location, f"'{self.name}' is checked as an ordinary event, because {reason}"
        )
        return Convergence.ORDINARY
