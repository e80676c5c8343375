"""Writes an invariant that Spacer has found as UCLID5 text."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from obligato.smt.session import Sexpr

_INFIX = {"and": "&&", "or": "||", "=>": "==>", "=": "==", "distinct": "!=", "div": "/", "xor": "!="}
_INFIX |= {sign: sign for sign in ("+", "-", "*", "<", "<=", ">", ">=")}
_INFIX |= {"bvadd": "+", "bvsub": "-", "bvmul": "*", "bvand": "&", "bvor": "|", "bvxor": "^", "concat": "++"}
_INFIX |= {"bvule": "<=_u", "bvult": "<_u", "bvuge": ">=_u", "bvugt": ">_u", "bvsle": "<=", "bvslt": "<"}
_OPPOSITES = {"<=": ">", ">=": "<", "<": ">=", ">": "<=", "=": "distinct", "bvule": "bvugt", "bvult": "bvuge"}


class Unwritable(Exception):
    """UCLID5 has no expression for this part of Spacer's answer."""


def written_conjuncts(claim: Sexpr, names: Sequence[str]) -> Iterator[str]:
    """Yield each conjunct that UCLID5 can express. `names` are those of the invariant's arguments."""
    if claim[0] == "and":
        yield from (text for part in claim[1:] for text in written_conjuncts(part, names))
    elif claim[0] != "true":
        with suppress(Unwritable):
            yield _written(claim, names, is_whole=True)


def _written(term: Sexpr, names: Sequence[str], is_whole: bool = False) -> str:
    """Spell a term, in parentheses unless it is a whole expression, or raise Unwritable."""
    match term:
        case ["argument", index]:
            return names[int(index)]
        case ["number", value, width]:
            return f"{value}bv{width}" if width else str(value)
        case ["true" | "false" as truth]:
            return str(truth)
        case [str(member)] if "." in member:
            return member.partition(".")[2]
        case ["is", subject, str(member)]:
            return _written(["=", subject, [member]], names, is_whole)
        case ["not", [op, left, right]] if op in _OPPOSITES:
            return _written([_OPPOSITES[op], left, right], names, is_whole)
        case ["not" | "-" as op, operand]:
            return f"{'!' if op == 'not' else '-'}({_written(operand, names, True)})"
        case ["extract", whole, high, low]:
            return f"{_written(whole, names)}[{high}:{low}]"
        case ["mod", left, right]:
            return _written(["-", left, ["*", ["div", left, right], right]], names, is_whole)
        case ["+", *parts] if any(map(_is_negated, parts)) and not all(map(_is_negated, parts)):
            kept = [_written(part, names) for part in parts if not _is_negated(part)]
            text = " - ".join([" + ".join(kept), *(_written(part[2], names) for part in parts if _is_negated(part))])
        case ["ite", test, then, otherwise]:
            text = f"if ({_written(test, names, True)}) then {_written(then, names)} else {_written(otherwise, names)}"
        case [op, *parts] if op in _INFIX and parts:
            if op in _OPPOSITES or op == "distinct":
                bare = [part[0] in ("+", "*") for part in parts]
            else:
                bare = [op in ("and", "or") and part[0] in _OPPOSITES for part in parts]
            text = f" {_INFIX[op]} ".join(_written(part, names, flag) for part, flag in zip(parts, bare, strict=True))
        case _:
            raise Unwritable
    return text if is_whole else f"({text})"


def _is_negated(term: Sexpr) -> bool:
    return bool(term[0] == "*" and len(term) == 3 and term[1] == ["number", -1, 0])
