"""Random processes over one variable x, and a plain interpreter of their rules. It shares no code with the engine."""

STOP, SKIP, DONE = ("stop",), ("skip",), ("done",)
TAU, TICK = "τ", "✓"
SIGNS = {"choice": "[]", "external": "[*]", "internal": "<>", "sequence": ";", "interleave": "|||"}
SIGNS |= {"parallel": "||", "interrupt": "interrupt"}
DECLARATIONS = "var x = 0; channel c 0;\n"


def random_process(rng, depth, kinds=(*SIGNS, "event", "event", "event", "add", "guard", "if", "hide", "send", "take")):
    if depth == 0:
        return rng.choice([STOP, SKIP, ("event", rng.choice("ab"), SKIP), ("add", 1, SKIP)])
    kind, first, second = rng.choice(kinds), *(random_process(rng, depth - 1, kinds) for _ in "12")
    if kind in SIGNS:
        return (kind, first, second)
    detail = rng.choice("ab") if kind in ("event", "hide") else rng.randrange(3)
    return (kind, detail, first, second) if kind == "if" else (kind, detail, first)


def text(process):
    kind, *parts = process
    parts = [text(part) if isinstance(part, tuple) else part for part in parts]
    shapes = {
        "stop": "Stop",
        "skip": "Skip",
        "event": "{} -> {}",
        "add": "add{{x = (x + {}) % 3}} -> {}",
        "guard": "[x != {}] {}",
        "if": "if (x == {}) {{{}}} else {{{}}}",
        "hide": "{1} \\ {{{0}}}",
        "send": "c!{} -> {}",
        "take": "c?{} -> {}",
    }
    return f"({(shapes.get(kind) or f'{{}} {SIGNS[kind]} {{}}').format(*parts)})"


def alphabet(process):
    found = set().union(*(alphabet(part) for part in process[1:] if isinstance(part, tuple)))
    return found - {process[1]} if process[0] == "hide" else found | {process[1]} if process[0] == "event" else found


def with_alphabets(process):
    kind, *parts = process
    parts = [with_alphabets(part) if isinstance(part, tuple) else part for part in process[1:]]
    if kind in ("parallel", "interleave"):
        shared = alphabet(process[1]) & alphabet(process[2]) if kind == "parallel" else ()
        return ("beside", *parts, frozenset(shared))
    return (kind, *parts)


def moves(process, x):
    """Each as (label, process, x)."""
    match process:
        case ("skip",):
            return [(TICK, DONE, x)]
        case ("event", name, then):
            return [(name, then, x)]
        case ("add", amount, then):
            return [("add", then, (x + amount) % 3)]
        case ("send" | "take" as side, value, then):
            return [((side, value), then, x)]
        case ("guard", value, inner):
            return moves(inner, x) if x != value else []
        case ("if", value, first, second):
            return [(TAU, first if x == value else second, x)]
        case ("internal", first, second):
            return [(TAU, first, x), (TAU, second, x)]
        case ("choice", first, second):
            return moves(first, x) + moves(second, x)
        case ("external", first, second):
            left = [(e, ("external", p, second) if e == TAU else p, y) for e, p, y in moves(first, x)]
            return left + [(e, ("external", first, p) if e == TAU else p, y) for e, p, y in moves(second, x)]
        case ("sequence", first, second):
            return [
                (TAU, second, y) if e == TICK else (e, second if p == SKIP else ("sequence", p, second), y)
                for e, p, y in moves(first, x)
            ]
        case ("interrupt", first, second):
            left = [(e, DONE if e == TICK else ("interrupt", p, second), y) for e, p, y in moves(first, x)]
            return left + [(e, ("interrupt", first, p) if e == TAU else p, y) for e, p, y in moves(second, x)]
        case ("hide", name, inner):
            return [
                (TAU if e == name else e, DONE if e == TICK else ("hide", name, p), y) for e, p, y in moves(inner, x)
            ]
        case ("beside", first, second, shared):
            left, right, together = moves(first, x), moves(second, x), shared | {TICK}
            found = [(e, ("beside", p, second, shared), y) for e, p, y in left if e not in together]
            found += [(e, ("beside", first, q, shared), y) for e, q, y in right if e not in together]
            for (e, p, _), (f, q, _) in ((one, other) for one in left for other in right):
                if e == f and e in together:
                    found.append((e, DONE if e == TICK else ("beside", p, q, shared), x))
                elif isinstance(e, tuple) and isinstance(f, tuple) and e[0] != f[0] and e[1] == f[1]:
                    found.append((f"c.{e[1]}", ("beside", p, q, shared), x))
            return found
    return []


def runs(process, x=0, trace=()):
    """Each state, as (visible trace, x, labels of its moves or None once it is done). There is no recursion."""
    found, pending = set(), [(with_alphabets(process), x, trace)]
    seen = set(pending)
    for process, x, trace in pending:
        possible = [move for move in moves(process, x) if isinstance(move[0], str)]
        found.add((trace, x, None if process == DONE else frozenset(move[0] for move in possible)))
        new = {(p, y, trace if e == TAU else (*trace, e)) for e, p, y in possible} - seen
        seen |= new
        pending += new
    return found


def refines(implementation, specification, failures):
    ours, theirs = runs(implementation), runs(specification)
    if not {trace for trace, _, _ in ours} <= {trace for trace, _, _ in theirs}:
        return False
    stable = [(trace, offers) for trace, _, offers in theirs if offers is not None and TAU not in offers]
    return not failures or all(
        any(trace == other and needed <= offers for other, needed in stable)
        for trace, _, offers in ours
        if offers is not None and TAU not in offers
    )
