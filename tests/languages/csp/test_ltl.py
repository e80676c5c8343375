"""LTL verdicts on random graphs, against the formula's value on each short lasso."""

from random import Random

from tests.languages.csp.models import verdicts

LONGEST = 6


def random_formula(rng, depth):
    if depth == 0:
        return (rng.choice(["a", "b", "p"]),)
    sign = rng.choice(["!", "[]", "<>", "X", "U", "R", "&&", "||", "->"])
    return (sign, *(random_formula(rng, rng.randrange(depth)) for _ in range(1 + (sign not in ("!", "[]", "<>", "X")))))


def text(formula):
    sign, *parts = formula[0], *map(text, formula[1:])
    return f"({parts[0]} {sign} {parts[1]})" if len(parts) == 2 else f"({sign} {parts[0]})" if parts else sign


def holds(formula, word, loop, at=0):
    """The word is a list of (event, state), and goes on from its end at `loop`."""
    later = [*range(at, len(word)), *range(loop, len(word))]

    def part(index, place=at):
        return holds(formula[index], word, loop, place)

    def until(stays, ends):
        return next((ends(place) for place in later if ends(place) or not stays(place)), False)

    return {
        "a": lambda: word[at][0] == "a",
        "b": lambda: word[at][0] == "b",
        "p": lambda: word[at][1] == 1,
        "!": lambda: not part(1),
        "X": lambda: part(1, later[1]),
        "[]": lambda: all(part(1, place) for place in later),
        "<>": lambda: any(part(1, place) for place in later),
        "U": lambda: until(lambda i: part(1, i), lambda i: part(2, i)),
        "R": lambda: not until(lambda i: not part(1, i), lambda i: not part(2, i)),
        "&&": lambda: part(1) and part(2),
        "||": lambda: part(1) or part(2),
        "->": lambda: not part(1) or part(2),
    }[formula[0]]()


def lassos(arcs, word):
    for step in [(event, end) for start, event, end in arcs if start == word[-1][1]] or [(None, word[-1][1])]:
        yield from ((word, loop) for loop, seen in enumerate(word) if seen == step)
        yield from lassos(arcs, [*word, step]) if len(word) < LONGEST else ()


def test_valid_means_no_lasso_breaks_it_and_each_counterexample_does():
    statuses = set()
    for seed in range(400):
        rng = Random(seed)
        arcs = sorted({(rng.randrange(3), rng.choice("ab"), rng.randrange(3)) for _ in range(5)})
        formula, options = random_formula(rng, 4), (f"[s == {a}] {event}{{s = {b}}} -> P" for a, event, b in arcs)
        model = f"var s; #define p s == 1; P = {' [] '.join(options)};\n#assert P |= {text(formula)};"
        (verdict,) = verdicts(model)
        statuses.add(verdict.status)
        if verdict.status == "proved":
            assert all(holds(formula, *lasso) for lasso in lassos(arcs, [(None, 0)])), model
            continue
        word, loop = [(s.name, int(s.values["s"])) for s in verdict.counterexample.trace], verdict.counterexample.loop
        if loop is None:
            word, loop = [*word, (None, word[-1][1])], len(word)
        assert not holds(formula, word, loop), model
    assert statuses == {"proved", "refuted"}
