"""Finds the faults of a generated model by trying every state and step. It makes no proof obligations.

A state is a dict that also holds the constants and the variables of the abstract machines. A fault has the name that
Rodin would give to the obligation that rules it out.
"""

import operator
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

from tests.languages.eventb.generated.tree import INITIALISATION, Binding, Node

# What stands for all integers, where a witness is missing. It is wider than the range of any parameter or variable.
_ANY_NUMBER = range(-2, 7)


class Undefined(Exception):
    pass


class Fault(NamedTuple):
    component: str
    name: str


class Step(NamedTuple):
    arguments: dict
    after: dict | None
    """It is None if a fault leaves the step without a result."""
    faults: frozenset


def _require(condition):
    if not condition:
        raise Undefined


def _divide(a, b):
    _require(b != 0)
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _remainder(a, b):
    _require(a >= 0 and b > 0)
    return a % b


def _apply(function, argument):
    table = dict(function)
    _require(len(table) == len(function) and argument in table)
    return table[argument]


def _extreme(choose):
    def extreme(members):
        _require(members)
        return choose(members)

    return extreme


def _subsets(members):
    return [frozenset(some) for size in range(len(members) + 1) for some in combinations(sorted(members), size)]


@lru_cache
def _functions(sources, targets):
    rows = product(sorted(targets), repeat=len(sources))
    return frozenset(frozenset(zip(sorted(sources), row, strict=True)) for row in rows)


@lru_cache
def _partial_functions(sources, targets):
    return frozenset(function for some in _subsets(sources) for function in _functions(some, targets))


_OPERATORS = {
    "+": operator.add,
    "−": operator.sub,
    "∗": operator.mul,
    "÷": _divide,
    "mod": _remainder,
    "=": operator.eq,
    "≠": operator.ne,
    "<": operator.lt,
    "≤": operator.le,
    ">": operator.gt,
    "≥": operator.ge,
    "⊆": operator.le,
    "∪": operator.or_,
    "∩": operator.and_,
    "∖": operator.sub,
    "¬": operator.not_,
    "⇔": operator.eq,
    "∈": lambda member, members: member in members,
    "∉": lambda member, members: member not in members,
    "‥": lambda low, high: frozenset(range(low, high + 1)),
    "set": lambda *members: frozenset(members),
    "bool": bool,
    "card": len,
    "min": _extreme(min),
    "max": _extreme(max),
    "dom": lambda pairs: frozenset(left for left, _ in pairs),
    "ran": lambda pairs: frozenset(right for _, right in pairs),
    "image": lambda pairs, sources: frozenset(right for left, right in pairs if left in sources),
    "⩤": lambda sources, pairs: frozenset(pair for pair in pairs if pair[0] not in sources),
    "update": lambda pairs, left, right: frozenset({**dict(pairs), left: right}.items()),
    "apply": _apply,
    "→": _functions,
    "⇸": _partial_functions,
}
_LITERALS = {"TRUE": True, "FALSE": False, "∅": frozenset(), "BOOL": frozenset({False, True})}


@lru_cache(maxsize=20_000)
def _compiled(formula):
    """Return a function from a state to the value. Definedness goes from left to right, as in Event-B."""
    if isinstance(formula, int):
        return lambda _: formula
    if not isinstance(formula, Node):
        return operator.itemgetter(formula)
    args = [_compiled(arg) for arg in formula.args]
    first, last = args[0], args[-1]
    match formula.op:
        case "∧":
            return lambda state: first(state) and last(state)
        case "∨":
            return lambda state: first(state) or last(state)
        case "⇒":
            return lambda state: not first(state) or last(state)
        case "∀" | "∃":
            name, combine = formula.args[0], all if formula.op == "∀" else any
            # The body must be defined for each member, so none is skipped.
            return lambda state: combine([last(state | {name: member}) for member in args[1](state)])
    function = _OPERATORS[formula.op]
    if len(args) == 2:
        return lambda state: function(first(state), last(state))
    return lambda state: function(*[arg(state) for arg in args])


def value_of(formula, state):
    return _compiled(formula)(state)


def truth_of(formula, state):
    """Return None if the formula is not defined."""
    try:
        return value_of(formula, state)
    except Undefined:
        return None


def _values_of(binding, state):
    right = value_of(binding.right, state)
    values = [right] if binding.relation == "=" else _subsets(right) if binding.relation == "⊆" else list(right)
    if binding.condition is None:
        return values
    return [value for value in values if value_of(binding.condition, state | {binding.name: value})]


def _first_broken(facts, state):
    return next((fact for fact in facts if not truth_of(fact.formula, state)), None)


def _fault_of_fact(owner, fact, state):
    """A false axiom or invariant only rules the state out."""
    if truth_of(fact.formula, state) is None:
        return Fault(owner.name, f"{fact.label}/WD")
    return Fault(owner.name, f"{fact.label}/THM") if fact.is_theorem else None


def _narrowed(owner, bindings, candidates):
    """Extend the states by the new names. Return those that satisfy the facts, and the faults of the facts."""
    for binding in bindings:
        candidates = [state | {binding.name: value} for state in candidates for value in _values_of(binding, state)]
    kept, faults = [], set()
    for state in candidates:
        if not (broken := _first_broken(owner.facts, state)):
            kept.append(state)
        elif fault := _fault_of_fact(owner, broken, state):
            faults.add(fault)
    return kept, faults


@lru_cache(maxsize=16)
def instances(context):
    """Return the values that the axioms allow, and the faults of the context's own facts."""
    candidates = instances(context.parent)[0] if context.parent else [_LITERALS]
    if context.members:
        named = {"S": frozenset(context.members), **{member: member for member in context.members}}
        candidates = [state | named for state in candidates]
    elif context.members is not None:
        carriers = (frozenset({"S1"}), frozenset({"S1", "S2"}))
        candidates = [state | {"S": carrier} for state in candidates for carrier in carriers]
    return _narrowed(context, context.constants, candidates)


@lru_cache(maxsize=16)
def states(machine):
    """Return the states that the invariants allow, reachable or not, and the faults of its own facts and variants."""
    above = states(machine.abstract) if machine.abstract else instances(machine.context)
    candidates, faults = _narrowed(machine, machine.declarations, above[0])
    if any(truth_of(variant.formula, state) is None for variant in machine.variants for state in candidates):
        faults.add(Fault(machine.name, "VWD"))
    return candidates, faults


def steps(machine, event, state):
    """Yield each way in which the event can happen or go wrong. For INITIALISATION the state is an instance."""
    names = [parameter.name for parameter in event.all_parameters]
    for scope, faults, is_enabled in _through_guards(machine, event, event.all_guards, state, frozenset()):
        arguments = {name: scope[name] for name in names if name in scope}
        if not is_enabled:
            yield Step(arguments, None, faults)
            continue
        choices, obstacles = _results(machine, event, scope)
        if obstacles:
            yield Step(arguments, None, faults | obstacles)
            continue
        for values in product(*choices.values()):
            primed = {f"{name}'": scope.get(name) for name in machine.variables}
            inner = scope | primed | dict(zip(choices, values, strict=True))
            own = faults | _variant_faults(machine, event, inner)
            for whole, found in _followed(machine, event, inner):
                after = _after(machine.chain, state, whole) if whole else None
                yield Step(arguments, after, own | found or _faults_of_facts(machine, after))


def _fault(machine, event, name):
    return frozenset({Fault(machine.name, f"{event.name}/{name}")})


def _through_guards(machine, event, guards, scope, faults):
    """Yield the scope, the faults met, and whether the guards hold. A step goes on after a false theorem."""
    if not guards:
        yield scope, faults, True
        return
    guard = guards[0]
    try:
        if isinstance(guard, Binding):
            scopes = [scope | {guard.name: value} for value in _values_of(guard, scope)]
        else:
            holds = value_of(guard.formula, scope)
            scopes = [scope] if holds or guard.is_theorem else []
            if guard.is_theorem and not holds:
                faults |= _fault(machine, event, f"{guard.label}/THM")
    except Undefined:
        scopes, faults = [], faults | _fault(machine, event, f"{guard.label}/WD")
    if faults and not scopes:
        yield scope, faults, False
    for inner in scopes:
        yield from _through_guards(machine, event, guards[1:], inner, faults)


def _results(machine, event, scope):
    choices, obstacles = {}, frozenset()
    for action in event.all_actions:
        try:
            choices[action.name] = _values_of(action, scope)
            if not choices[action.name]:
                obstacles |= _fault(machine, event, f"{action.label}/FIS")
        except Undefined:
            obstacles |= _fault(machine, event, f"{action.label}/WD")
    return choices, obstacles


def _after(machines, state, scope):
    return state | {name: scope[f"{name}'"] for machine in machines for name in machine.variables}


def _faults_of_facts(machine, state):
    for level in machine.chain:
        if broken := _first_broken(level.facts, state):
            return frozenset({_fault_of_fact(level, broken, state)})
    return frozenset()


def _followed(machine, event, scope):
    """Yield each way to give new values to the abstract variables too, or None where there is none, and the faults."""
    if not event.abstract:
        above = {name for level in machine.chain[:-1] for name in level.variables}
        scope = {f"{name}'": scope[name] for name in above} | scope
        kept = machine.abstract.variables if machine.abstract else ()
        yield scope, _changed(machine, event, kept, scope) | _broken_invariants(machine, event, scope)
        return
    for witnessed, faults in _witnessed(machine, event, scope):
        if witnessed is None:
            yield None, faults
            continue
        enabled, faults = _enabled_above(machine, event, witnessed)
        simulated, more = _simulated(machine, event, witnessed)
        faults |= more
        if simulated is None:
            yield None, faults
            continue
        faults |= _broken_invariants(machine, event, simulated)
        for upper in enabled:
            for whole, found in _followed(machine.abstract, upper, simulated):
                yield whole, faults | found


def _witnessed(machine, event, scope):
    upper, own = event.abstract[0], {parameter.name for parameter in event.all_parameters}
    needed = [parameter.name for parameter in upper.all_parameters if parameter.name not in own]
    needed += [a.name for a in upper.all_actions if not a.is_deterministic and a.name[:-1] not in machine.variables]
    scopes = [scope]
    for name in set(needed) - {witness.name for witness in event.witnesses}:
        scopes = [inner | {name: value} for inner in scopes for value in _ANY_NUMBER]
    for witness in event.witnesses:
        extended = []
        for inner in scopes:
            try:
                values = _values_of(witness, inner)
            except Undefined:
                yield None, _fault(machine, event, f"{witness.label}/WWD")
                continue
            if not values:
                yield None, _fault(machine, event, f"{witness.label}/WFIS")
            extended += [inner | {witness.name: value} for value in values]
        scopes = extended
    for inner in scopes:
        yield inner, frozenset()


def _enabled_above(machine, event, scope):
    """Return the abstract events to follow, and the faults that their guards show."""
    unmet = [
        [guard for guard in upper.all_guards if not guard.is_theorem and not truth_of(guard.formula, scope)]
        for upper in event.abstract
    ]
    if enabled := [upper for upper, guards in zip(event.abstract, unmet, strict=True) if not guards]:
        theorems = ((upper, guard) for upper in enabled for guard in upper.all_guards if guard.is_theorem)
        false = (f"{upper.name}/{guard.label}/THM" for upper, guard in theorems if not truth_of(guard.formula, scope))
        return enabled, frozenset(Fault(machine.abstract.name, name) for name in false)
    # A guard that has no meaning because an earlier one is false is not itself at fault.
    at_fault = [guard for guard in unmet[0] if guard is unmet[0][0] or truth_of(guard.formula, scope) is False]
    names = ["MRG"] if len(unmet) > 1 else [f"{guard.label}/GRD" for guard in at_fault]
    return event.abstract, frozenset().union(*(_fault(machine, event, name) for name in names))


def _simulated(machine, event, scope):
    upper, scope, faults = event.abstract[0], dict(scope), frozenset()
    for action in upper.all_actions:
        try:
            values = _values_of(action, scope)
        except Undefined:
            return None, faults | _fault(machine.abstract, upper, f"{action.label}/WD")
        if action.name not in scope:
            (scope[action.name],) = values
        elif scope[action.name] not in values:
            faults |= _fault(machine, event, f"{action.label}/SIM")
    assigned = {action.name for action in upper.all_actions}
    untouched = [name for name in machine.abstract.variables if f"{name}'" not in assigned]
    scope = {f"{name}'": scope[name] for name in untouched} | scope
    return scope, faults | _changed(machine, event, untouched, scope)


def _changed(machine, event, names, scope):
    changed = (name for name in names if name in machine.variables and scope[f"{name}'"] != scope[name])
    return frozenset(Fault(machine.name, f"{event.name}/{name}/EQL") for name in changed)


def _broken_invariants(machine, event, scope):
    after = _after(machine.chain[-2:], scope, scope)
    invariants = (fact for fact in (*machine.declarations, *machine.facts) if not fact.is_theorem)
    broken = (fact for fact in invariants if truth_of(fact.formula, after) is False)
    return frozenset(Fault(machine.name, f"{event.name}/{fact.label}/INV") for fact in broken)


def _converges_above(event):
    return bool(event.abstract) and all(upper.convergence == "convergent" for upper in event.abstract)


def lacks_variant(machine, event):
    return event.convergence == "convergent" and not machine.variants and not _converges_above(event)


def _variant_faults(machine, event, scope):
    """The first variant that changes must go down. For a convergent event one must change, from a natural number."""
    if event.convergence == "ordinary" or _converges_above(event) or not machine.variants:
        return frozenset()
    is_convergent, after, faults = event.convergence == "convergent", _after([machine], scope, scope), frozenset()
    for variant in machine.variants:
        old, new = truth_of(variant.formula, scope), truth_of(variant.formula, after)
        if old is None or new is None:
            return faults
        if is_convergent and isinstance(old, int) and old < 0 and (new != old or len(machine.variants) == 1):
            faults |= _fault(machine, event, "NAT")
        if new != old:
            return faults if new < old else faults | _fault(machine, event, "VAR")
    return faults | _fault(machine, event, "VAR") if is_convergent else faults


def reachable(machine):
    """Yield the state, event and step for all that follows from INITIALISATION by steps with no fault."""
    first, *others = machine.events
    assert first.name == INITIALISATION
    pending, seen = [(instance, [first]) for instance in instances(machine.context)[0]], set()
    while pending:
        state, events = pending.pop()
        for event in events:
            for step in steps(machine, event, state):
                yield state, event, step
                if not step.faults and (key := frozenset(step.after.items())) not in seen:
                    seen.add(key)
                    pending.append((step.after, others))
