"""The interpreter's expressions and statements.

A store maps each variable and each buffer to its value. An environment maps each name that is bound around some text
to a number, to a local variable or to the argument of a macro.
"""

import operator
from dataclasses import dataclass
from functools import reduce

from tests.languages.csp.generated import tree

_OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: int(a / b),
    "%": lambda a, b: a % abs(b),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "xor": lambda a, b: bool(a) != bool(b),
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class RunTimeError(Exception):
    """The model does something that has no meaning."""


@dataclass
class _Local:
    value: int


@dataclass
class _Argument:
    """It is worked out at each use, with the names of the place where it was written."""

    expression: object
    environment: dict


def check_range(value, bounds):
    if bounds and not bounds.low <= value <= bounds.high:
        raise RunTimeError("range")
    return value


def check_index(index, size):
    if not 0 <= index < size:
        raise RunTimeError("index")
    return index


class Data:
    def __init__(self, model):
        self.variables = {variable.name: variable for variable in model.variables}
        self.channels = {channel.name: channel for channel in model.channels}
        self.defines = {define.name: define for define in model.defines}

    def initial_stores(self):
        stores = [{(name, index): () for name, one in self.channels.items() for index in range(one.count or 1)}]
        for name, variable in self.variables.items():
            stores = [store | {name: value} for store in stores for value in self._starts(variable, store)]
        return stores

    def _starts(self, variable, store):
        if variable.start is None:
            return range(variable.range.low, variable.range.high + 1)
        if isinstance(variable.start, tuple):
            return [tuple(check_range(self.value(item, {}, store), variable.range) for item in variable.start)]
        return [check_range(self.value(variable.start, {}, store), variable.range)]

    def value(self, expression, environment, store):
        match expression:
            case int():
                return expression
            case str():
                return self._named(expression, environment, store)
            case tree.Binary():
                return self._binary(expression, environment, store)
            case tree.Element():
                array = store[expression.array]
                return array[check_index(self.value(expression.index, environment, store), len(array))]
            case tree.Not():
                return int(not self.value(expression.operand, environment, store))
            case tree.Fold():
                inner = self.environments(expression.index, environment, store)
                truths = (bool(self.value(expression.body, one, store)) for one in inner)
                if expression.sign == "xor":
                    return int(reduce(operator.ne, truths, False))
                return int(all(truths) if expression.sign == "&&" else any(truths))
            case tree.MacroCall():
                return self.value(self.defines[expression.name].body, self._arguments(expression, environment), store)
            case tree.Query():
                count, capacity = len(store[expression.channel, 0]), self.channels[expression.channel].capacity
                answers = {"ccount": count, "csize": capacity, "cempty": count == 0, "cfull": count == capacity}
                return int(answers[expression.function])
        raise TypeError(expression)

    def environments(self, index, environment, store):
        """Return one for each value of the index."""
        low, high = self.value(index.low, environment, store), self.value(index.high, environment, store)
        return [environment | {index.name: number} for number in range(low, high + 1)]

    def _named(self, name, environment, store):
        if name not in environment:
            return self.value(self.defines[name].body, {}, store) if name in self.defines else store[name]
        match meaning := environment[name]:
            case _Local():
                return meaning.value
            case _Argument():
                return self.value(meaning.expression, meaning.environment, store)
        return meaning

    def _binary(self, expression, environment, store):
        sign, left = expression.sign, self.value(expression.left, environment, store)
        if sign == "&&":
            return int(bool(left and self.value(expression.right, environment, store)))
        if sign == "||":
            return int(bool(left or self.value(expression.right, environment, store)))
        right = self.value(expression.right, environment, store)
        if sign in ("/", "%") and right == 0:
            raise RunTimeError("division")
        result = int(_OPERATIONS[sign](left, right))
        if not -(2**31) <= result < 2**31:
            raise RunTimeError("overflow")
        return result

    def _arguments(self, call, environment):
        pairs = zip(self.defines[call.name].parameters, call.arguments, strict=True)
        return {parameter: _Argument(argument, environment) for parameter, argument in pairs}

    def run(self, block, environment, store):
        """Change the store as the block says."""
        for statement in block:
            match statement:
                case tree.Assign():
                    self._assign(statement.target, self.value(statement.value, environment, store), environment, store)
                case tree.Increment():
                    value = self.value(statement.target, environment, store) + 1
                    self._assign(statement.target, value, environment, store)
                case tree.Local():
                    local = _Local(self.value(statement.value, environment, store))
                    environment = environment | {statement.name: local}
                case tree.Branch():
                    is_true = self.value(statement.test, environment, store)
                    self.run(statement.then if is_true else statement.otherwise, environment, store)
                case tree.While():
                    while self.value(statement.test, environment, store):
                        self.run(statement.body, environment, store)
                case tree.MacroCall():
                    self.run(self.defines[statement.name].body, self._arguments(statement, environment), store)

    def _assign(self, target, value, environment, store):
        if isinstance(target, tree.Element):
            items = list(store[target.array])
            index = check_index(self.value(target.index, environment, store), len(items))
            items[index] = check_range(value, self.variables[target.array].range)
            store[target.array] = tuple(items)
        elif target in environment:
            environment[target].value = value
        else:
            store[target] = check_range(value, self.variables[target].range)
