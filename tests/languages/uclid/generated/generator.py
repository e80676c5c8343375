"""Draws small whole models.

Random claims are nearly all false, and one false claim decides the exit code. So each place gets several, and the
interpreter weeds out those that fail, but for one in about half of the models. What is left then holds *if that one
does*, which is where a verifier passes wrongly.
"""

import random
from dataclasses import replace

from tests.languages.uclid.generated import tree
from tests.languages.uclid.generated.interpreter import Fault
from tests.languages.uclid.generated.oracle import Oracle, traces_for
from tests.languages.uclid.generated.tree import Claim, Kind, Method, Name, Operation, Type

MAIN_FILE, LIBRARY_FILE = "main.ucl", "part.ucl"
WRITABLE = (Kind.VAR, Kind.OUTPUT, Kind.SHARED)


def generate(seed):
    generator = Generator(seed)
    model = generator.model()
    # Assumptions that end every run would hide all else, so most such models are drawn again.
    while any(Oracle(model, root, False).runs[1].end_within(4) for root in model.roots) and generator.chance(0.85):
        model = generator.model()
    culprit = generator.pick(model.roots) if generator.chance(0.55) else None
    for root in model.roots:
        Weeder(generator, model, root, keeps_a_fault=root is culprit).weed()
    return model


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.compares_traces = self.chance(0.25)
        self.count = 0

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, choices):
        return self.random.choice(list(choices))

    def fresh(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def model(self):
        part = self.part() if self.chance(0.2 if self.compares_traces else 0.5) else None
        main = self.main(part)
        other = self.other() if self.chance(0.12) else None
        modules = [module for module in (part, *self.random.sample([other, main], 2)) if module]
        given = [LIBRARY_FILE, MAIN_FILE] if part and part.file == LIBRARY_FILE and self.chance(0.6) else [MAIN_FILE]
        return tree.Model(modules, [module for module in (main, other) if module], given, self.compares_traces)

    # Expressions

    def value(self, type_, names, defines=(), depth=1):
        fitting = [name for name in names if name.type is type_]
        if type_ is Type.BOOLEAN and self.chance(0.85):
            return self.condition(names, defines, depth) if depth and self.chance(0.4) else self.atom(names, defines)
        if not fitting or self.chance(0.2):
            return tree.Literal(type_, self.random.randrange(type_.value))
        if type_ is Type.BOOLEAN or not depth or self.chance(0.3):
            return self.pick(fitting)
        if self.chance(0.2):
            return Operation("if", (self.atom(names, defines), self.pick(fitting), self.value(type_, names, (), 0)))
        other = tree.Literal(type_, 1) if self.chance(0.6) else self.value(type_, names, (), 0)
        return Operation(self.pick("++-&"), (self.pick(fitting), other))

    def atom(self, names, defines=()):
        if defines and self.chance(0.2):
            define = self.pick(defines)
            return tree.Use(define, self.value(define.parameter.type, names, (), 0))
        name = self.pick(names)
        if name.type is Type.BOOLEAN:
            return name if self.chance(0.5) else Operation("!", (name,))
        other = self.value(name.type, [one for one in names if one != name], (), 0)
        return Operation(self.pick(("==", "!=", "!=", "<_u", "<=_u", "<")), (name, other))

    def condition(self, names, defines=(), depth=1):
        first = self.atom(names, defines)
        others = [name for name in names if name not in tree.names_in(first)]
        if not others or not depth or self.chance(0.35):
            return first
        return Operation(self.pick(("||", "||", "==>", "==>", "==", "&&")), (first, self.atom(others, defines)))

    def claims(self, count, names, defines=()):
        return [Claim(self.condition(names, defines)) for _ in range(count)]

    def assumption(self, names):
        first = self.atom(names)
        others = [name for name in names if name not in tree.names_in(first)]
        return Claim(Operation("||", (first, self.atom(others))) if others and self.chance(0.8) else first)

    def agreement(self, name):
        return Operation("==", (replace(name, trace=0), replace(name, trace=1)))

    # Modules

    def declare(self, module, kind, type_=Type.BOOLEAN):
        name = Name(self.fresh(kind.value[0]), type_)
        module.variables[name] = kind
        return name

    def part(self):
        module = tree.Module("part", self.pick((MAIN_FILE, LIBRARY_FILE)))
        self.declare(module, Kind.VAR)
        for kind, probability in ((Kind.INPUT, 0.6), (Kind.OUTPUT, 0.35), (Kind.SHARED, 0.6), (Kind.CONSTANT, 0.1)):
            if self.chance(probability):
                self.declare(module, kind)
        self.fill(module, self.pick((0, 1, 1)))
        return module

    def main(self, part):
        module = tree.Module("main", MAIN_FILE)
        # The interpreter has to go through every state, or every pair of states.
        if self.compares_traces:
            types = [Type.BOOLEAN] * (2 if part else self.pick((2, 3)))
        else:
            types = [Type.BOOLEAN, Type.BOOLEAN if part else Type.BITS, self.pick((Type.BOOLEAN, Type.BITS, None))]
            types = types[:2] if part and self.chance(0.5) else types
        variables = [self.declare(module, Kind.VAR, type_) for type_ in types if type_]
        if self.chance(0.6):
            self.declare(module, Kind.INPUT)
        if not part and self.chance(0.2):
            self.declare(module, Kind.CONSTANT)
        if part:
            is_small = len(module.variables) + len(part.variables) <= 5 and not self.compares_traces
            instance_names = ("a", "b") if is_small and self.chance(0.6) else ("a",)
            for name in instance_names:
                module.instances[name] = tree.Instance(part, self.ports(module, part, variables[:2]))
        self.fill(module, self.pick((0, 1, 1, 1, 2)))
        if self.compares_traces:
            self.add_hyperaxioms(module)
        return module

    def ports(self, module, part, booleans):
        ports = {}
        for port, kind in part.variables.items():
            if kind is Kind.SHARED:
                ports[port.name] = booleans[0]
            elif kind is Kind.OUTPUT and not module.instances and (self.compares_traces or self.chance(0.7)):
                ports[port.name] = booleans[1]
            elif kind is Kind.INPUT and (self.compares_traces or self.chance(0.85)):
                ports[port.name] = self.atom(list(module.variables))
        return ports

    def other(self):
        module = tree.Module("other", MAIN_FILE)
        self.declare(module, Kind.VAR, Type.BOOLEAN if self.compares_traces else Type.BITS)
        self.declare(module, Kind.VAR)
        self.fill(module, self.pick((0, 0, 1)))
        return module

    def add_hyperaxioms(self, module):
        for name in module.of_kind(Kind.INPUT):
            if self.chance(0.4):
                module.axioms.append(Claim(self.agreement(name), is_relational=True))
            elif self.chance(0.8):
                module.axioms.append(Claim(replace(name, trace=self.pick((0, 0, 1))), is_relational=True))

    def visible(self, module):
        inner = [
            replace(name, instance=instance)
            for instance in module.instances
            for name in module.inside(instance).of_kind(Kind.VAR, Kind.INPUT, Kind.OUTPUT, Kind.CONSTANT)
        ]
        return [*module.variables, *inner]

    def fill(self, module, procedures):
        names, writable = self.visible(module), module.of_kind(*WRITABLE)
        if self.chance(0.4):
            parameter = Name("x", self.pick(names).type)
            body = Operation(self.pick(("||", "&&", "==")), (self.atom([parameter]), self.atom(names)))
            module.defines.append(tree.Define(self.fresh("d"), parameter, body))
        for constant in module.of_kind(Kind.CONSTANT):
            if self.chance(0.5):
                module.axioms.append(Claim(self.atom([constant])))
        if self.chance(0.08):
            module.axioms.append(self.assumption(module.of_kind(*WRITABLE, Kind.INPUT)))
        for _ in range(procedures):
            module.procedures.append(self.procedure(module))
        for name in writable:
            if self.chance(0.88):
                module.init.append(tree.Assign(name, tree.Literal(name.type, self.random.randrange(name.type.value))))
        if self.chance(0.25):
            module.init += self.block(module, names, writable, 1, 0)
        module.next = self.next_of(module, names)

    # Statements

    def procedure(self, module):
        names, writable = self.visible(module), module.of_kind(*WRITABLE)
        parameter = Name(self.fresh("n"), Type.BOOLEAN) if self.chance(0.5) else None
        result = Name(self.fresh("r"), Type.BOOLEAN) if self.chance(0.4) else None
        procedure = tree.Procedure(
            self.fresh("p"), self.chance(0.25 if self.compares_traces else 0.45), parameter, result
        )
        before = [*names, parameter] if parameter else names
        targets = self.random.sample(writable, min(len(writable), self.pick((1, 1, 2))))
        if procedure.is_inline or self.chance(0.88):
            procedure.body = self.block(module, before, targets, self.pick((1, 2)), 1)
            if self.chance(0.35):
                procedure.body.append(self.loop(module, procedure, before, targets))
            if result and self.chance(0.9):
                procedure.body.append(tree.Assign(result, self.value(result.type, before, module.defines)))
        procedure.modifies = self.written(procedure.body, writable)
        if not procedure.body or self.chance(0.1):
            procedure.modifies = list(dict.fromkeys([*procedure.modifies, targets[0]]))
        self.add_contract(procedure, before, module.defines)
        return procedure

    def written(self, block, variables):
        assigned = []
        for statement in tree.statements_in(block):
            if isinstance(statement, tree.Assign | tree.Havoc | tree.Call):
                assigned.append(statement.target)
            if isinstance(statement, tree.Call) and not statement.instance:
                assigned += statement.procedure.modifies
        return [name for name in variables if name in assigned]

    def add_contract(self, procedure, names, defines):
        if self.chance(0.4):
            procedure.requires = self.claims(2, names, defines)
        changed = [*procedure.modifies, *filter(None, [procedure.result])]
        earlier = [replace(name, is_old=name in procedure.modifies) for name in names]
        described = changed[:1] if procedure.is_trusted else changed
        for name in described:
            values = [self.value(name.type, earlier) for _ in range(1 if procedure.is_trusted else 2)]
            values += [
                _before(s.value, changed) for s in procedure.body if isinstance(s, tree.Assign) and s.target == name
            ]
            procedure.ensures += [Claim(Operation("==", (name, value))) for value in values]
        if procedure.body:
            procedure.ensures += self.claims(2, [*earlier, *changed], defines)
        if self.compares_traces and not procedure.is_inline:
            values = [statement.value for statement in procedure.body if isinstance(statement, tree.Assign)]
            read = [name for name in names if any(name in tree.names_in(value) for value in values)]
            procedure.requires += [Claim(self.agreement(name), True) for name in read if self.chance(0.8)]
            procedure.ensures += [Claim(self.agreement(name), True) for name in changed]

    def loop(self, module, procedure, names, targets):
        counter = Name(self.fresh("k"), Type.BOOLEAN if self.compares_traces or self.chance(0.5) else Type.BITS)
        procedure.locals.append(counter)
        names = [*names, counter]
        if counter.type is Type.BITS:
            start, condition = tree.Literal(Type.BITS, 0), Operation("<_u", (counter, tree.Literal(Type.BITS, 2)))
            advance = tree.Assign(counter, Operation("+", (counter, tree.Literal(Type.BITS, 1))))
        else:
            start, condition = self.atom(names[:-1]), counter
            advance = tree.Havoc(counter) if self.chance(0.5) else tree.Assign(counter, tree.Literal(Type.BOOLEAN, 0))
        procedure.body.append(tree.Assign(counter, start))
        first = tree.Assign(targets[0], self.value(targets[0].type, names[:-1], (), 0))
        procedure.body += [first] if self.chance(0.7) else []
        body = self.block(module, names, targets, 1, 0)
        assignments = [statement for statement in (first, *body) if isinstance(statement, tree.Assign)]
        facts = [Operation("==", (assignment.target, assignment.value)) for assignment in assignments]
        invariants = [*self.claims(3, names, module.defines), *map(Claim, facts)]
        invariants.append(Claim(Operation("||", (facts[0], facts[-1] if len(facts) > 1 else condition))))
        invariants.append(Claim(Operation("||", (condition, self.atom(targets)))))
        if self.compares_traces and not procedure.is_inline:
            invariants += [Claim(self.agreement(name), True) for name in (counter, targets[0])]
        return tree.While(condition, invariants, [*body, advance] if self.chance(0.96) else body)

    def callees(self, module, writable):
        """Return those that write only the given variables of the module."""
        own = [("", one) for one in module.procedures if set(one.modifies) <= set(writable)]
        inner = [(name, one) for name in module.instances for one in module.inside(name).procedures]
        return [*own, *inner]

    def call(self, callee, names, defines, targets):
        instance, procedure = callee
        fitting = [name for name in targets if name.type is Type.BOOLEAN]
        if procedure.result and not fitting:
            return None
        argument = self.value(Type.BOOLEAN, names, defines) if procedure.parameter else None
        return tree.Call(instance, procedure, argument, self.pick(fitting) if procedure.result else None)

    def block(self, module, names, writable, length, depth):
        return [self.statement(module, names, writable, depth) for _ in range(length)]

    def statement(self, module, names, writable, depth):
        defines, target = module.defines, self.pick(writable)
        callees = self.callees(module, writable)
        if callees and self.chance(0.3) and (call := self.call(self.pick(callees), names, defines, writable)):
            return call
        if depth and self.chance(0.25):
            then, otherwise = (self.block(module, names, writable, size, 0) for size in (1, self.pick((0, 1))))
            return tree.If(self.test(names, defines), then, otherwise, self.chance(0.3))
        if depth and self.chance(0.06):
            return tree.Twice(self.block(module, names, writable, 1, 0))
        if self.chance(0.2):
            return self.assert_or_assume(names, defines)
        return tree.Havoc(target) if self.chance(0.1) else tree.Assign(target, self.value(target.type, names, defines))

    def test(self, names, defines):
        return None if self.chance(0.2) else self.condition(names, defines)

    def assert_or_assume(self, names, defines):
        return tree.Assume(self.assumption(names)) if self.chance(0.2) else tree.Asserts(self.claims(3, names, defines))

    def next_of(self, module, names):
        """Draw a `next`. A variable that an instance's output is bound to has that instance as its one writer."""
        outputs = [
            instance.ports.get(port.name)
            for instance in module.instances.values()
            for port in instance.module.of_kind(Kind.OUTPUT)
        ]
        free = [name for name in module.of_kind(*WRITABLE) if name not in outputs]
        block = self.next_block(module, names, free, len(free) + 1, 1)
        for name in module.instances:
            step = tree.Step(name)
            unit = tree.If(self.test(names, module.defines), [step], []) if self.chance(0.3) else step
            block.insert(self.random.randint(0, len(block)), unit)
        return block

    def next_block(self, module, names, free, length, depth):
        """Take out of `free` what is written. A new value is read only after that, so this order is a schedule."""
        block = []
        for _ in range(length):
            before = list(free)
            block.append(self.next_statement(module, names, free, depth))
            names = [*names, *(replace(name, is_primed=True) for name in before if name not in free)]
        return block

    def next_statement(self, module, names, free, depth):
        defines, callees = module.defines, self.callees(module, free)
        if callees and self.chance(0.55):
            callee = self.pick(callees)
            changed = [] if callee[0] else callee[1].modifies
            targets = [replace(name, is_primed=True) for name in free if name not in changed]
            if call := self.call(callee, names, defines, targets):
                free[:] = [
                    name for name in free if name not in changed and replace(name, is_primed=True) != call.target
                ]
                return call
        if not free or self.chance(0.12):
            return self.assert_or_assume(names, defines)
        if depth and self.chance(0.3):
            sides = list(free), list(free)
            then = self.next_block(module, names, sides[0], self.pick((1, 2)), 0)
            otherwise = self.next_block(module, names, sides[1], self.pick((0, 1)), 0)
            free[:] = [name for name in sides[0] if name in sides[1]]
            return tree.If(self.test(names, defines), then, otherwise, self.chance(0.3))
        target = replace(free.pop(self.random.randrange(len(free))), is_primed=True)
        return tree.Havoc(target) if self.chance(0.08) else tree.Assign(target, self.value(target.type, names, defines))

    # Properties and commands

    def properties(self, module):
        names = self.visible(module)
        properties = [tree.Property(self.condition(names, module.defines)) for _ in range(8)]
        if self.compares_traces and module.name != "part":
            properties += [tree.Property(self.agreement(name), True) for name in module.of_kind(Kind.VAR)]
        elif not self.compares_traces and self.chance(0.3):
            for temporal in self.random.sample(list(tree.Temporal), 3):
                properties.append(tree.Property(self.condition(names), temporal=temporal, first=self.atom(names)))
        for stated in properties:
            stated.name = self.fresh("q")
        return properties

    def commands(self, module):
        if self.chance(0.2):
            return []
        methods = self.pick(
            ([Method.BMC], [Method.INDUCTION]) * 2 + ([Method.BMC, Method.INDUCTION], [Method.INDUCTION] * 2, [])
        )
        commands = [self.command(module, method) for method in methods]
        for procedure in module.procedures:
            if procedure.body and self.chance(0.4):
                commands.append(tree.Command(self.fresh("c"), Method.VERIFY, procedure=procedure))
        return commands

    def command(self, module, method):
        command = tree.Command(self.fresh("c"), method, self.pick((1, 2, 3) if method is Method.BMC else (1, 1, 2)))
        fitting = [stated for stated in module.properties if method is Method.BMC or not stated.temporal]
        if len(fitting) > 1 and self.chance(0.45):
            self.random.shuffle(fitting)
            command.chosen = [fitting.pop()]
            if method is Method.INDUCTION and self.chance(0.7):
                command.also_assumed = [fitting.pop()]
        return command


class Weeder:
    """Gives a module its properties and commands, and removes the claims that fail."""

    def __init__(self, generator, model, root, keeps_a_fault):
        self.generator, self.model, self.root = generator, model, root
        self.modules = list(dict.fromkeys([root, *(instance.module for instance in root.instances.values())]))
        self.keeps_a_fault, self.spared = keeps_a_fault, set()

    def weed(self):
        self._weed_code()
        self._choose_properties()
        self.root.commands = self.generator.commands(self.root)
        for _ in range(2):
            failing = {fault.claim for fault in Oracle(self.model, self.root, True).faults()}
            self._spare_one(failing, 1)
            if not failing - self.spared:
                break
            self._remove(failing)

    def _spare_one(self, failing, probability):
        """Perhaps keep one failing claim. It is drawn from the lists, whose order is fixed, unlike that of the set."""
        lists = [[claim for claim in claims if claim in failing] for claims in self._lists()]
        if self.keeps_a_fault and not self.spared and any(lists) and self.generator.chance(probability):
            self.spared.add(self.generator.pick(self.generator.pick(filter(None, lists))))

    def _lists(self):
        for module in self.modules:
            yield module.properties
            for procedure in module.procedures:
                yield from (procedure.requires, procedure.ensures) if procedure.body else [procedure.requires]
            for statement in tree.all_statements(module):
                if isinstance(statement, tree.Asserts | tree.While):
                    yield statement.claims if isinstance(statement, tree.Asserts) else statement.invariants

    def _remove(self, failing):
        for claims in self._lists():
            claims[:] = [claim for claim in claims if claim in self.spared or claim not in failing]
        for command in self.root.commands:
            command.chosen = [stated for stated in command.chosen or () if stated in self.root.properties] or None
            kept = [stated for stated in command.also_assumed if stated in self.root.properties]
            command.also_assumed = kept if command.chosen else []

    def _keep_at_most(self, count, claims):
        """Keep the later claims. They are the relational and temporal ones, which would be rare otherwise."""
        claims[:] = sorted(claims, key=self.spared.__contains__)[-count:]

    def _weed_code(self):
        """Weed the claims in the code. The contracts and invariants do not hold yet, so the code is run as it is."""
        oracle = Oracle(self.model, self.root, False)
        self._remove_from_code(oracle.runs[1].faults_ever([]), 0.2)
        if self.model.compares_traces and self.generator.chance(0.5):
            self._remove_from_code(oracle.runs[2].faults_ever([]), 0.2)
        self._remove_from_code({fault for callee in oracle.verified() for fault in oracle.verify(*callee)}, 0.45)
        for claims in self._lists():
            # A false postcondition or invariant beside a true one tends to contradict it.
            self._keep_at_most(2 if self.spared.isdisjoint(claims) else 1, claims)

    def _remove_from_code(self, faults, probability):
        """Loop invariants and relational clauses are rare, so they get a chance of their own."""
        failing = {fault.claim for fault in faults}
        self._spare_one({fault.claim for fault in faults if fault.where or fault.claim.is_relational}, 0.5)
        self._spare_one(failing, probability)
        self._remove(failing)

    def _choose_properties(self):
        """Most hold in all the runs that the contracts allow, and some only at first."""
        generator, oracle, failing = self.generator, Oracle(self.model, self.root, True), set()
        for module in self.modules:
            module.properties = generator.properties(module)
        for scope in ("", *self.root.instances):
            for fault in (Fault(stated, scope) for stated in self.root.inside(scope).properties):
                runs = oracle.runs[traces_for([fault])]
                if fault in runs.faults_ever([fault]):
                    failing.add(fault.claim)
                    is_late = not any(fault in runs.faults_at(step, [fault]) for step in (0, 1))
                    self._spare_one({fault.claim}, 0.4 if is_late else 0.08)
                    if self._holds_of_the_first_trace(oracle, fault):
                        self.spared.add(fault.claim)
        self._remove(failing)
        for module in self.modules:
            self._keep_at_most(generator.pick((2, 3)) if module is self.root else 1, module.properties)

    def _holds_of_the_first_trace(self, oracle, fault):
        """Return whether a hyperaxiom makes a false property true of the first trace."""
        if fault.claim.is_relational or not any(axiom.is_relational for axiom in self.root.axioms):
            return False
        interpreter, states = oracle.runs[2].interpreter, oracle.runs[2].reachable.states
        return all(interpreter.value(fault.claim.condition, fault.where, interpreter.world_of(s), 0) for s in states)


def _before(expression, changed):
    """Return the expression with `old` around the variables that change."""
    if isinstance(expression, Operation):
        return Operation(expression.sign, tuple(_before(operand, changed) for operand in expression.operands))
    return replace(expression, is_old=True) if expression in changed else expression
