"""Draws events. They are plausible, and the interpreter tells the sound ones from the others."""

from dataclasses import replace
from typing import NamedTuple

from tests.languages.eventb.generated.formulas import SORTS, Formulas, Sort, definedness, slipped
from tests.languages.eventb.generated.tree import INITIALISATION, Binding, Clause, Event, names_in, node, substitute


class Glue(NamedTuple):
    """A variable that takes the place of another."""

    old: str
    new: str
    old_value: object
    """In terms of the new variable."""
    new_value: object
    """In terms of the old variable."""


class Events:
    """Draws events for a machine whose variables, invariants and variants are settled."""

    def __init__(self, random, machine, constants, glue=None):
        self._random, self._machine, self._constants, self._glue = random, machine, constants, glue
        self._level = len(machine.chain) - 1
        self._ranges = {binding.name: binding for level in machine.chain for binding in level.declarations}
        self._own = [binding.name for binding in machine.declarations if not glue or binding.name != glue.new]
        self._without_old = {glue.old: glue.old_value} if glue else {}

    def _chance(self, probability):
        return self._random.random() < probability

    def _formulas(self, event):
        if event.name == INITIALISATION:
            return Formulas(self._random, self._constants)
        parameters = [parameter.name for parameter in event.all_parameters]
        return Formulas(self._random, [*self._constants, *self._machine.variables, *parameters, *parameters])

    def initialisation(self):
        if self._machine.abstract:
            return self.refined([self._machine.abstract.events[0]])
        event = Event(INITIALISATION)
        return replace(event, actions=tuple(self._action(event, name) for name in self._own))

    def new(self, name, convergence):
        event = Event(name, convergence=convergence)
        if self._level == 0 and self._chance(0.2):
            return self._with_result(event)
        if "s" in self._machine.variables and self._chance(0.5):
            event = replace(event, parameters=(Binding(f"has_e{self._level}", "e", "∈", "S"),))
        else:
            for parameter in "pq"[: self._random.choice([0, 0, 1, 1, 1, 2, 2])]:
                event = replace(event, parameters=(*event.parameters, self._parameter(event, parameter)))
        changed = self._random.sample(self._own, min(len(self._own), self._random.choice([1, 1, 2])))
        event = replace(event, actions=tuple(self._action(event, variable) for variable in changed))
        return self._guarded(event, 0.6)

    def _with_result(self, event):
        """Return a division with a parameter that no action reads, so that a refinement can take it for the result."""
        divisor = self._random.choice([name for name in self._machine.variables if SORTS[name] is Sort.NUMBER])
        parameter = Binding("has_p0", "p", "∈", node("‥", 0, 3), node(self._random.choice(">≠"), divisor, 0))
        action = Binding("set_x0", "x'", "=", node("÷", self._random.randint(1, 3), divisor))
        return replace(event, parameters=(parameter,), actions=(action,))

    def twin(self, event, name):
        """Return an event with the same actions, so that a refinement can merge the two."""
        return self._guarded(replace(event, name=name, guards=()), 1)

    def _parameter(self, event, name):
        members = node("‥", 0, self._random.randint(2, 3)) if self._chance(0.6) else self._formulas(event).numbers()
        if event.parameters and self._chance(0.5):
            members = node("‥", 0, event.parameters[0].name)
        return Binding(f"has_{name}{self._level}", name, "∈", members)

    def _action(self, event, variable):
        formulas, declared = self._formulas(event), self._ranges[variable]
        action = Binding(f"set_{variable}{self._level}", f"{variable}'", "=", formulas.new_value(variable))
        if self._chance(0.7) or SORTS[variable] is Sort.FUNCTION:
            return action
        action = action._replace(relation=declared.relation, right=declared.right)
        if SORTS[variable] is not Sort.NUMBER:
            return action
        if self._chance(0.5):
            return action._replace(right=formulas.numbers())
        return action._replace(condition=node(self._random.choice("<≤≥≠"), action.name, formulas.number()))

    def _guarded(self, event, chance_of_any):
        """Add a guard of any kind, and most of those that the actions call for."""
        if event.name == INITIALISATION:
            return event
        guards = []
        if self._chance(chance_of_any):
            guard = self._formulas(event).predicate()
            guards += [*definedness(guard), guard] if "i" not in names_in(guard) else [guard]
        conditions = [condition for action in event.actions for condition in definedness(action.formula)]
        if conditions and event.parameters and self._chance(0.5):
            event = replace(event, parameters=(*event.parameters[:-1], _and(event.parameters[-1], conditions.pop(0))))
        guards += conditions
        values = {action.name[:-1]: action.right for action in event.all_actions if action.is_deterministic}
        for fact in (*self._machine.declarations, *self._machine.facts):
            claim = substitute(fact.formula, self._without_old)
            is_plain = "∅" not in (values.get(name) for name in names_in(claim))
            if not fact.is_theorem and not names_in(claim).isdisjoint(values) and is_plain and self._chance(0.6):
                guards.append(substitute(claim, values))
        clauses = [*event.guards]
        for guard in dict.fromkeys(guards):
            if guard not in (clause.formula for clause in clauses):
                clauses.append(Clause(f"{event.name}_{self._level}_{len(clauses)}", guard))
        if clauses and self._chance(0.15):
            claim = node("∨", self._random.choice(clauses).formula, self._formulas(event).atom())
            clauses.append(Clause(f"{event.name}_{self._level}_known", claim, is_theorem=True))
        return replace(event, guards=tuple(clauses))

    def refined(self, abstract):
        first = abstract[0]
        convergence = first.convergence
        if convergence == "anticipated" and self._machine.variants and self._chance(0.6):
            convergence = "convergent"
        event = Event(first.name, abstract=tuple(abstract), convergence=convergence)
        used = {name for clause in (*first.all_guards, *first.all_actions) for name in names_in(clause.formula)}
        is_glued = self._glue and not used.isdisjoint({self._glue.old, f"{self._glue.old}'"})
        if len(abstract) == 1 and not is_glued and self._chance(0.3):
            event = replace(event, is_extended=True)
        else:
            event = self._rewritten(event)
        changed = [name for name in self._own if first.name == INITIALISATION or self._chance(0.4)]
        event = replace(event, actions=(*event.actions, *(self._action(event, name) for name in changed)))
        return self._guarded(event, 0.25)

    def _rewritten(self, event):
        """Say again what the abstract event does, in terms of this machine and with fewer parameters."""
        first, values, parameters, witnesses = event.abstract[0], dict(self._without_old), [], []
        read = {name for action in first.all_actions for name in names_in(action.formula)}
        results = [action.name for action in first.all_actions if SORTS[action.name[:-1]] is Sort.NUMBER]
        results = [name for name in results if name[:-1] in self._machine.variables]
        guards = []
        for parameter in first.all_parameters:
            name, kept = parameter.name, parameter.substituted(values)
            if SORTS[name] is Sort.NUMBER and name not in read and results and self._chance(0.6):
                witnesses.append(Binding(name, name, "=", self._random.choice(results)))
            elif SORTS[name] is not Sort.NUMBER or self._chance(0.3):
                parameters.append(kept)
            elif name not in read and self._chance(0.8):
                witnesses.append(parameter._replace(label=name))
            elif self._chance(0.3) and "r" not in (other.name for other in (*parameters, *first.all_parameters)):
                condition = substitute(kept.condition, {name: "r"})
                parameters.append(Binding(f"has_r{self._level}", "r", "∈", kept.right, condition))
                witnesses.append(Binding(name, name, "=", "r"))
                values[name] = "r"
            else:
                values[name] = self._formulas(event).number(self._random.choice([0, 0, 1]))
                is_loose = self._chance(0.3)
                witness = Binding(name, name, "∈", node("set", values[name]))
                witnesses.append(witness if is_loose else Binding(name, name, "=", values[name]))
                guards += [*definedness(values[name]), substitute(parameter.formula, values)]
        known = {parameter.name for parameter in parameters} | values.keys()
        unknown = {parameter.name for parameter in first.all_parameters} - known
        parameters = [p if unknown.isdisjoint(names_in(p.formula)) else _widened(p) for p in parameters]
        cases = [
            [substitute(g.formula, values) for g in upper.all_guards if isinstance(g, Clause) and not g.is_theorem]
            for upper in event.abstract
        ]
        if len(cases) > 1 and all(cases) and self._chance(0.7):
            guards.append(node("∨", *map(_conjunction, cases)))
        else:
            guards += self._random.choice(cases)
        guards = [guard for guard in guards if unknown.isdisjoint(names_in(guard))]
        event = replace(event, parameters=tuple(parameters))
        actions = [self._narrowed(event, action.substituted(values)) for action in first.all_actions]
        if self._glue:
            actions, more = self._glued(first.all_actions, actions)
            witnesses += more
        clauses = (Clause(f"{event.name}_{self._level}_{number}", guard) for number, guard in enumerate(guards))
        return replace(event, guards=tuple(clauses), actions=tuple(actions), witnesses=tuple(witnesses))

    def _narrowed(self, event, action):
        """Make a choice of the abstract event here, some of the time."""
        if action.is_deterministic or SORTS[action.name[:-1]] is not Sort.NUMBER or self._chance(0.6):
            return action
        return Binding(action.label, action.name, "=", self._formulas(event).number(0))

    def _glued(self, abstract_actions, actions):
        """Assign the new variable in the place of the old. Return the actions and the witness, if one is needed."""
        glue, glued, witnesses = self._glue, [], []
        old, new = f"{glue.old}'", f"{glue.new}'"
        old_value = substitute(glue.old_value, {glue.new: new})
        for upper, action in zip(abstract_actions, actions, strict=True):
            if action.name != old:
                glued.append(action)
                continue
            if action.is_deterministic:
                glued.append(Binding(action.label, new, "=", substitute(glue.new_value, {glue.old: action.right})))
            else:
                condition = substitute(action.formula, {old: old_value})
                glued.append(Binding(action.label, new, "∈", self._ranges[glue.new].right, condition))
            if not upper.is_deterministic:
                is_loose = self._chance(0.4)
                witnesses.append(
                    Binding(old, old, "∈" if is_loose else "=", node("set", old_value) if is_loose else old_value)
                )
        return glued, witnesses

    def with_slip(self, event):
        """Return the event with one ordinary mistake, which may be harmless."""
        random = self._random
        fields = [field for field in ("parameters", "guards", "witnesses", "actions") if getattr(event, field)]
        if not fields or (event.name != INITIALISATION and self._chance(0.15)):
            return self._with_more(event)
        if event.guards and self._chance(0.4 if event.witnesses else 0.1):
            return replace(event, guards=())
        field = "witnesses" if event.witnesses and self._chance(0.4) else random.choice(fields)
        clauses = list(getattr(event, field))
        index = random.randrange(len(clauses))
        clause = clauses[index]
        can_go = field in ("guards", "witnesses") or (field == "actions" and event.name != INITIALISATION)
        if can_go and self._chance(0.4):
            del clauses[index]
        elif isinstance(clause, Clause):
            is_claimed = self._chance(0.2) and not clause.is_theorem
            clauses[index] = (
                clause._replace(is_theorem=True)
                if is_claimed
                else clause._replace(formula=slipped(random, clause.formula))
            )
        elif clause.condition is not None and self._chance(0.6):
            clauses[index] = clause._replace(condition=random.choice([None, slipped(random, clause.condition)]))
        elif field == "witnesses" and self._chance(0.6):
            clauses[index] = self._other_witness(event, index)
        else:
            clauses[index] = clause._replace(right=slipped(random, clause.right))
        return replace(event, **{field: tuple(clauses)})

    def _other_witness(self, event, index):
        """It may have no value, or no meaning, and it may mention the witnesses before it."""
        witness, formulas = event.witnesses[index], self._formulas(event)
        earlier = [other.name for other in event.witnesses[:index] if "'" not in other.name]
        bound = self._random.choice(earlier) if earlier else formulas.number(0)
        if self._chance(0.5):
            return _and(witness, node(self._random.choice("<≤≥≠"), witness.name, bound))
        return _and(witness, node("≥", node("÷", 3, bound), 0))

    def _with_more(self, event):
        """Claim that the event converges, or let it change one more variable."""
        assigned = {action.name[:-1] for action in event.all_actions}
        others = [name for name in self._machine.variables if name not in assigned]
        if others and (event.abstract or self._chance(0.5)):
            return replace(event, actions=(*event.actions, self._action(event, self._random.choice(others))))
        return event if event.abstract else replace(event, convergence="convergent")


def _and(binding, condition):
    whole = condition if binding.condition is None else node("∧", binding.condition, condition)
    return binding._replace(condition=whole)


def _widened(parameter):
    return parameter._replace(right=node("‥", 0, 2), condition=None)


def _conjunction(claims):
    return claims[0] if len(claims) == 1 else node("∧", claims[0], _conjunction(claims[1:]))
