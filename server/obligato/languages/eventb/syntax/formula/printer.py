"""Writes a formula as text that parses back to the same tree."""

from obligato.languages.eventb.syntax.formula.builder import MAY_FOLLOW
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.formula.make import type_expression
from obligato.languages.eventb.syntax.formula.tree import (
    ARROWS,
    ASSOCIATIVE,
    GENERIC_CONSTANTS,
    IMPLICIT,
    LAMBDA,
    QUANTIFIERS,
    RELATIONS,
    Formula,
    Op,
    assigned,
    right_sides,
)

_SET_OPERATORS = [Op(text) for text in "∪ ∩ ∖ × <+ ; ∘ ⊗ ∥ ◁ ⩤ ▷ ⩥".split()]  # noqa: SIM905
# An operator of a higher level binds more tightly.
INFIX_LEVELS = {
    **dict.fromkeys((Op.IMPLIES, Op.IFF), 2),
    **dict.fromkeys((Op.AND, Op.OR), 3),
    **dict.fromkeys(RELATIONS, 6),
    Op.MAPLET: 7,
    **dict.fromkeys(ARROWS, 9),
    **dict.fromkeys(_SET_OPERATORS, 10),
    Op.INTERVAL: 11,
    **dict.fromkeys((Op.PLUS, Op.MINUS), 12),
    **dict.fromkeys((Op.TIMES, Op.DIVIDE, Op.MOD), 13),
    Op.POWER: 14,
}
BINDER, _NEGATION, _SUM, _POSTFIX = 1, 4, 12, 15


def level(formula: Formula) -> int:
    """Return the precedence of the formula's outermost operator."""
    op = formula.op
    if op in QUANTIFIERS or op in (Op.BIG_UNION, Op.BIG_INTER) or (op is Op.SET_OF and formula.value == LAMBDA):
        return BINDER
    if op is Op.NEGATE or (op is Op.NUMBER and formula.value.startswith("-")):
        return _SUM
    return _NEGATION if op is Op.NOT else INFIX_LEVELS.get(op, _POSTFIX)


def show(formula: Formula) -> str:
    """Return the formula in Unicode, for people to read."""
    return Printer().write(formula)


class Printer:
    def __init__(self, *, ascii_only: bool = False, private_use: bool = False, annotate: bool = False) -> None:
        """Choose the spelling. `private_use` allows the four characters that only Rodin's font has.

        `annotate` adds the types that inference may be unable to find.
        """
        self.ascii_only, self.private_use, self.annotate = ascii_only, private_use, annotate

    def spell(self, terminal: str) -> str:
        """Return the chosen spelling of a terminal of the grammar."""
        spellings = lexicon().spellings[terminal]
        if self.ascii_only or (spellings[0] >= "\ue100" and not self.private_use):
            return next((text for text in spellings if text.isascii()), "{}")
        return spellings[0]

    def _prefix(self, terminal: str) -> str:
        """Spell an operator that is a word in ASCII, where a space must part it from its operand."""
        return f"{self.spell(terminal)} " if self.ascii_only else self.spell(terminal)

    def operand(self, formula: Formula, least: int) -> str:
        """Write a formula, in parentheses if its precedence is below `least`."""
        text = self.write(formula)
        return text if level(formula) >= least else f"({text})"

    def _joined(self, formulas: tuple[Formula, ...]) -> str:
        return ", ".join([self.operand(formula, BINDER + 1) for formula in formulas])

    def _typed(self, text: str, formula: Formula) -> str:
        """Return the text followed by ⦂ and the formula's type."""
        assert formula.type is not None
        return f"{text} {self.spell('_OF_TYPE')} {self.write(type_expression(formula.type))}"

    def write(self, formula: Formula) -> str:
        op, args = formula.op, formula.args
        if op in INFIX_LEVELS:
            return self._infix(formula)
        if formula.bound:
            return self._binder(formula)
        match op:
            case Op.IDENTIFIER:
                return formula.value
            case Op.NUMBER:
                return formula.value.replace("-", self.spell("MINUS"))
            case Op.NEGATE:
                # Without parentheses, the negation of 1 would be read back as the number −1.
                least = _POSTFIX + 1 if args[0].op is Op.NUMBER else _POSTFIX
                return self.spell("MINUS") + self.operand(args[0], least)
            case Op.NOT:
                return self._prefix("NOT") + self.operand(args[0], _POSTFIX)
            case Op.APPLY:
                return f"{self.operand(args[0], _POSTFIX)}({self.write(args[1])})"
            case Op.IMAGE:
                return f"{self.operand(args[0], _POSTFIX)}[{self.write(args[1])}]"
            case Op.INVERSE:
                return self.operand(args[0], _POSTFIX) + self.spell("INVERSE")
            case Op.EXTENSION:
                return f"{{{self._joined(args)}}}"
            case Op.BECOMES | Op.BECOMES_IN | Op.BECOMES_SUCH:
                return f"{self._joined(assigned(formula))} {self.spell(op.name)} {self._joined(right_sides(formula))}"
        if args:
            return f"{self.spell(op.name)}({self._joined(args)})"
        if self.annotate and op in GENERIC_CONSTANTS:
            return f"({self._typed(self.spell(op.name), formula)})"
        return self.spell(op.name)

    def _infix(self, formula: Formula) -> str:
        op, own = formula.op, INFIX_LEVELS[formula.op]
        first, *others = formula.args
        # Without parentheses, (a + b) + c would be read back as one sum of three operands.
        merges = first.op is op and op in ASSOCIATIVE
        chains = level(first) == own and not merges and (own == _SUM or op in MAY_FOLLOW.get(first.op, ()))
        parts = [self.operand(first, own if chains else own + 1), *(self.operand(arg, own + 1) for arg in others)]
        separator = self.spell(op.name) if op is Op.INTERVAL else f" {self.spell(op.name)} "
        return separator.join(parts)

    def _binder(self, formula: Formula) -> str:
        op, condition, member = formula.op, self.write(formula.args[0]), formula.args[-1]
        names = [self._typed(name.value, name) if self.annotate else name.value for name in formula.bound]
        dot, bar = self.spell("_DOT"), f" {self.spell('_BAR')} "
        if op in QUANTIFIERS:
            return f"{self.spell(op.name)}{', '.join(names)}{dot}{condition}"
        if formula.value == LAMBDA and not self.annotate:
            pattern, result = member.args
            return f"{self.spell('LAMBDA')}{self.write(pattern)}{dot}{condition}{bar}{self.write(result)}"
        if formula.value == IMPLICIT and op is Op.SET_OF and not self.annotate:
            return f"{{{self.operand(member, BINDER + 1)}{bar}{condition}}}"
        body = f"{', '.join(names)}{dot}{condition}{bar}{self.write(member)}"
        return f"{{{body}}}" if op is Op.SET_OF else f"{self._prefix(op.name)}{body}"
