"""Builds the terms of one program, and works out their alphabets. Equal terms are one object, and so one state."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar, assert_never

from obligato.languages.csp.engine.term_kinds import (
    NOTHING_SHARED,
    Arm,
    AssertTerm,
    AtomicTerm,
    CallTerm,
    CaseTerm,
    ChoiceTerm,
    ConcurrentTerm,
    CopiesTerm,
    DoneTerm,
    ExternalChoiceTerm,
    GuardedTerm,
    HideTerm,
    IndexedTerm,
    InternalChoiceTerm,
    InterruptTerm,
    ParallelTerm,
    PrefixTerm,
    ReceiveTerm,
    SendTerm,
    SequentialTerm,
    Sharing,
    SkipTerm,
    SpawnTerm,
    StopTerm,
    Term,
)
from obligato.languages.csp.semantics.folding import constant, index_choices, substitute
from obligato.languages.csp.semantics.process_trees import (
    Assert,
    Atomic,
    Call,
    Case,
    Combination,
    Combinator,
    Copies,
    Guarded,
    Hide,
    Indexed,
    Interrupt,
    ListedEvent,
    Prefix,
    Process,
    Receive,
    Send,
    Sequential,
    Skip,
    Stop,
)
from obligato.languages.csp.semantics.program import Program
from obligato.languages.csp.semantics.trees import NOWHERE, ModelError, Site
from obligato.languages.csp.semantics.value_trees import FALSE, TRUE, UNKNOWN, Number

_MOST_INSTANCES = 3_000
"""At most so many processes run side by side, and an alphabet looks at so many instances of one definition."""
_MOST_ALIASES = 100
_DEEPEST_UNFOLDING = 20

_Fields = ParamSpec("_Fields")
_Kind = TypeVar("_Kind", bound=Term)


def label_of(name: str, values: Iterable[Any]) -> str:
    """Return the label of an event whose parts have these values, such as `eat.1`."""
    parts = [str(list(map(int, value)) if isinstance(value, tuple) else int(value)) for value in values]
    return ".".join([name, *parts])


def _labels_in(events: Iterable[ListedEvent]) -> frozenset[str]:
    labels = set()
    for event in events:
        choices = index_choices(event.indices)
        if choices is None:
            message = f"the event {event.name} in a list of events has a range that reads a variable"
            raise ModelError(message, event.site)
        for choice in choices:
            numbers = [constant(substitute(part, choice)) for part in event.parts]
            if None in numbers:
                raise ModelError(f"the event {event.name} in a list of events reads a variable", event.site)
            labels.add(label_of(event.name, numbers))
    return frozenset(labels)


def is_settled(call: CallTerm) -> bool:
    """Return whether all the arguments of the call are constant."""
    return all(constant(argument) is not None for argument in call.arguments)


class Terms:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.known: dict[tuple[Any, ...], Any] = {}
        """This maps the kind and the fields of each term to the term."""
        self.bodies: dict[CallTerm, Term] = {}
        self._sharings: dict[tuple[frozenset[str], ...], Sharing] = {}
        self._alphabets: dict[Term, frozenset[str]] = {}
        self.stop: Term = self.make(StopTerm)
        self.skip: Term = self.make(SkipTerm)
        self.done: Term = self.make(DoneTerm)

    def make(self, kind: Callable[_Fields, _Kind], *fields: _Fields.args, **named: _Fields.kwargs) -> _Kind:
        """Return the one term that has this kind and these fields, which must be given by position."""
        assert not named
        key = (kind, *fields)
        term: _Kind | None = self.known.get(key)
        if term is None:
            term = self.known[key] = kind(*fields, **named)
        return term

    def build(self, process: Process) -> Term:
        """Return the term of a process. Raise ModelError if it has none."""
        make, build = self.make, self.build
        match process:
            case Call():
                return make(CallTerm, process.name, process.arguments, process.site)
            case Prefix():
                return make(PrefixTerm, process.event, process.parts, process.block, build(process.then), process.site)
            case Guarded():
                return make(GuardedTerm, process.test, build(process.process))
            case Combination():
                return self._combined(process.combinator, list(map(build, process.operands)), process.site)
            case Stop():
                return self.stop
            case Skip():
                return self.skip
            case Send():
                then = build(process.then)
                return make(SendTerm, process.channel, process.index, process.parts, process.block, then, process.site)
            case Receive():
                return make(ReceiveTerm, process)
            case Case():
                arms = tuple(Arm(arm.test, build(arm.process)) for arm in process.arms)
                return make(CaseTerm, arms, process.is_step, process.site)
            case Assert():
                return make(AssertTerm, process.test, process.site)
            case Atomic():
                return make(AtomicTerm, build(process.process))
            case Sequential():
                return make(SequentialTerm, build(process.first), build(process.second))
            case Interrupt():
                return make(InterruptTerm, build(process.first), build(process.second))
            case Hide():
                return make(HideTerm, build(process.process), _labels_in(process.events))
            case Indexed():
                choices = index_choices(process.indices)
                if choices is None:
                    return make(IndexedTerm, process)
                operands = [build(substitute(process.process, choice)) for choice in choices]
                return self._combined(process.combinator, operands, process.site)
            case Copies():
                if process.count is None:
                    return make(SpawnTerm, build(process.process))
                if not isinstance(process.count, Number):
                    return make(CopiesTerm, process.count, process.process)
                copies = [build(process.process)] * min(process.count.value, _MOST_INSTANCES + 1)
                return self._combined(Combinator.INTERLEAVE, copies, NOWHERE)
            case _:
                assert_never(process)

    def _combined(self, combinator: Combinator, operands: list[Term], site: Site) -> Term:
        is_concurrent = combinator in (Combinator.INTERLEAVE, Combinator.PARALLEL)
        if is_concurrent and len(operands) > _MOST_INSTANCES:
            raise ModelError(f"more than {_MOST_INSTANCES:,} processes run side by side", site)
        if not operands:
            return self.skip if is_concurrent else self.stop
        if len(operands) == 1 and combinator is not Combinator.INTERNAL_CHOICE:
            return operands[0]
        match combinator:
            case Combinator.CHOICE:
                return self.make(ChoiceTerm, tuple(operands), site)
            case Combinator.EXTERNAL_CHOICE:
                return self.make(ExternalChoiceTerm, tuple(operands), site)
            case Combinator.INTERNAL_CHOICE:
                return self.make(InternalChoiceTerm, tuple(operands), site)
            case Combinator.INTERLEAVE:
                return self.make(ConcurrentTerm, tuple(operands), NOTHING_SHARED)
            case Combinator.PARALLEL:
                return self.make(ParallelTerm, tuple(operands), site)
            case _:
                assert_never(combinator)

    def body(self, call: CallTerm) -> Term:
        """Return the body of the called definition, with the arguments filled in. They must not read variables."""
        if call not in self.bodies:
            definition = self.program.definitions[call.name]
            bindings = dict(zip(definition.parameters, call.arguments, strict=True))
            self.bodies[call] = self.build(substitute(definition.body, bindings))
        return self.bodies[call]

    def range_error(self, call: CallTerm) -> str | None:
        """Say which argument of a call with constant arguments is outside its parameter's range, if one is."""
        definition = self.program.definitions[call.name]
        for parameter, bounds, argument in zip(definition.parameters, definition.ranges, call.arguments, strict=True):
            if not bounds:
                continue
            value = constant(argument)
            numbers = value if isinstance(value, tuple) else (value,)
            for number in numbers:
                if not bounds.allow(number):
                    return f"the value {number} is outside the range of {call.name}'s parameter {parameter}"
        return None

    def active(self, term: Term) -> Term:
        """Start the term. That fixes the alphabets of a `||`, which stay the same however its components move."""
        if not isinstance(term, ParallelTerm):
            return term
        alphabets = tuple(map(self._alphabet, term.components))
        if alphabets not in self._sharings:
            self._sharings[alphabets] = _sharing_of(alphabets, term.site)
        return self.make(ConcurrentTerm, term.components, self._sharings[alphabets])

    def unfolded(self, term: Term, depth: int = 0) -> Term:
        """Return the asserted process, with calls replaced as far as they only name a fixed structure of components."""
        is_whole = depth == 0
        body = term
        for _ in range(_MOST_ALIASES):
            if not isinstance(body, CallTerm) or not is_settled(body) or self.range_error(body):
                break
            body = self.body(body)
            if is_whole and isinstance(body, CallTerm):
                term = body
        body = self.active(body)
        match body:
            case ConcurrentTerm() if depth < _DEEPEST_UNFOLDING:
                components = tuple(self.unfolded(component, depth + 1) for component in body.components)
                return self.make(ConcurrentTerm, components, body.sharing)
            case HideTerm() if depth < _DEEPEST_UNFOLDING:
                return self.make(HideTerm, self.unfolded(body.inner, depth + 1), body.labels)
            case InterruptTerm() if is_whole:
                return body
        return term

    def _alphabet(self, term: Term) -> frozenset[str]:
        """Return the labels of the term's events. `name.?` stands for those whose parts are not constant."""
        if term not in self._alphabets:
            events = None
            instances = Counter[str]()
            with suppress(ModelError):
                events = self._events_of(term, frozenset(), set(), instances, every_branch=True)
            if events is None or max(instances.values(), default=0) >= _MOST_INSTANCES:
                # The text unfolds without end, unless false tests stop a recursion on a parameter.
                events = self._events_of(term, frozenset(), set(), Counter(), every_branch=False)
            self._alphabets[term] = frozenset(events)
        return self._alphabets[term]

    def _events_of(
        self,
        root: Term,
        hidden: frozenset[str],
        seen: set[tuple[Term, frozenset[str]]],
        instances: Counter[str],
        every_branch: bool,
    ) -> set[str]:
        """Return the events without a block in the term and in all that it calls, less the hidden ones."""
        events = set[str]()
        pending = [root]
        while pending:
            term = pending.pop()
            if (term, hidden) in seen:
                continue
            seen.add((term, hidden))
            match term:
                case PrefixTerm():
                    if term.event and not term.block:
                        values = [constant(part) for part in term.parts]
                        events.add(f"{term.event}.?" if None in values else label_of(term.event, values))
                    pending.append(term.then)
                case HideTerm():
                    events |= self._events_of(term.inner, hidden | term.labels, seen, instances, every_branch)
                case CallTerm():
                    instances[term.name] += 1
                    is_followed = instances[term.name] < _MOST_INSTANCES
                    arguments = tuple(
                        argument if is_followed and constant(argument) is not None else UNKNOWN
                        for argument in term.arguments
                    )
                    definition = self.program.definitions[term.name]
                    if definition.alphabet is None:
                        pending.append(self.body(self.make(CallTerm, term.name, arguments, term.site)))
                    else:
                        bindings = dict(zip(definition.parameters, arguments, strict=True))
                        events |= _labels_in([substitute(event, bindings) for event in definition.alphabet])
                case SendTerm():
                    pending.append(term.then)
                case ReceiveTerm():
                    pending.append(self.build(term.receive.then))
                case IndexedTerm():
                    pending.append(self.build(term.indexed.process))
                case CopiesTerm():
                    pending.append(self.build(term.process))
                case GuardedTerm():
                    if every_branch or term.test != FALSE:
                        pending.append(term.inner)
                case CaseTerm():
                    arms = term.arms[::-1] if every_branch else _possible_arms(term.arms)
                    pending += [arm.inner for arm in arms]
                case AtomicTerm() | SpawnTerm():
                    pending.append(term.inner)
                case SequentialTerm() | InterruptTerm():
                    pending += [term.first, term.second]
                case ChoiceTerm() | ExternalChoiceTerm() | InternalChoiceTerm():
                    pending += term.options
                case ParallelTerm() | ConcurrentTerm():
                    pending += term.components
                case StopTerm() | SkipTerm() | DoneTerm() | AssertTerm():
                    pass
                case _:
                    assert_never(term)
        return events - hidden


def _possible_arms(arms: Iterable[Arm]) -> list[Arm]:
    """Return the arms that no constant test rules out."""
    possible = []
    for arm in arms:
        if arm.test != FALSE:
            possible.append(arm)
        if arm.test == TRUE:
            break
    return possible


def _sharing_of(alphabets: Sequence[frozenset[str]], site: Site) -> Sharing:
    """Return which components have each event. Raise ModelError if that is not known in advance."""
    names = [{label.partition(".")[0] for label in alphabet} for alphabet in alphabets]
    sharing = Sharing()
    for index, alphabet in enumerate(alphabets):
        for label in alphabet:
            name = label.removesuffix(".?")
            if name != label and any(name in others for others in names[:index] + names[index + 1 :]):
                message = f"the events {name}.… of a component are not known in advance: declare its #alphabet"
                raise ModelError(message, site)
            sharing[label] = (*sharing.get(label, ()), index)
    return sharing
