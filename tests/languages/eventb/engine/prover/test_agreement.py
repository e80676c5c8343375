"""The solver against the evaluator, on random formulas."""

from collections import Counter
from contextlib import suppress
from itertools import product

import pytest

from obligato.languages.eventb.engine.encode.bounded import Bounded, TooLarge
from obligato.languages.eventb.engine.encode.scope import Scope, shapes_of
from obligato.languages.eventb.engine.evaluate import operators
from obligato.languages.eventb.engine.evaluate.evaluator import Evaluator
from obligato.languages.eventb.engine.evaluate.values import Undecided, Undefined
from obligato.languages.eventb.engine.prover.lemmas import lemmas_for, library, typed_lemma
from obligato.languages.eventb.engine.prover.models import Miss, Model, Search
from obligato.languages.eventb.engine.prover.queries import query
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.types import INT, Power, Product
from obligato.smt.solvers import CVC5, Z3, Z3_TACTICS, Answer
from tests.random_formulas import CARRIER_SIZE, MEMBERS, Generator

NEVER = float("inf")


def decided_claims(seeds):
    for seed in seeds:
        generator, evaluator = Generator(seed), Evaluator({"S": CARRIER_SIZE})
        claim = generator.claim()
        values = generator.values(evaluator)
        for true, false in ((claim, make.negation(claim)), (make.negation(claim), claim)):
            if evaluator.decide(true, values):
                yield seed, generator.facts(), values, true, false


def is_function(value):
    return isinstance(value, frozenset) and all(isinstance(x, tuple) for x in value) and len(dict(value)) == len(value)


@pytest.mark.parametrize("first", range(0, 800, 200))
def test_the_prover_proves_true_claims_and_no_false_one(first):
    proved = Counter()
    for seed, facts, values, true, false in decided_claims(range(first, first + 200)):
        relations = {
            name for name, use in true.free.items() if make.is_set(use) and isinstance(use.type.element, Product)
        }
        functions = frozenset(name for name in relations if seed % 2 and is_function(values[name]))
        solver, extensional = CVC5 if seed % 5 == 0 else Z3, seed % 3 == 0
        answer = solver.solve(query(facts, false, functions, 2, extensional), 25, NEVER).answer
        assert answer is not Answer.UNSAT, (seed, show(false))
        proved[solver.solve(query(facts, true, functions, 2, extensional), 100, NEVER).answer is Answer.UNSAT] += 1
    assert proved[True] > 10 * proved[False]


@pytest.mark.parametrize("first", range(0, 800, 200))
def test_the_bounded_encoding_satisfies_true_claims_and_no_false_one(first):
    found = Counter()
    for seed, facts, _, true, false in decided_claims(range(first, first + 200)):
        with suppress(TooLarge):
            encoder = Bounded(Scope(3), shapes_of([*facts, false]), 50_000)
            for fact in (*facts, false):
                encoder.script.require(encoder.holds(fact, {}))
            answer = Z3_TACTICS.solve(encoder.script.text, 100, NEVER).answer
            assert answer is not Answer.SAT or encoder.approximations, (seed, show(false))
        outcome = Search([*facts, true]).within(Scope(3), 300, NEVER, shrink=False)
        assert outcome is not Miss.IMPOSSIBLE, (seed, show(true))
        found[isinstance(outcome, Model)] += 1
    assert found[True] > 20 * found[False]


PAIR = Product(INT, INT)
SHAPES = (INT, Power(INT), Power(PAIR), Power(Power(INT)), Power(Product(INT, Power(INT))))


def typings(lemma):
    names = list({name: None for trigger in lemma.triggers for name in trigger.free})
    found = (typed_lemma(lemma, tuple(zip(names, types, strict=True))) for types in product(SHAPES, repeat=len(names)))
    return list(filter(None, found))[:2]


@pytest.mark.parametrize("lemma", library(), ids=lambda lemma: lemma.text.replace("'", "")[:50])
def test_every_lemma_is_true_and_well_defined(lemma):
    evaluator, truths = Evaluator({}), Counter()
    for instance, seed in product(typings(lemma), range(150)):
        generator = Generator(seed)
        values = {v.value: evaluator.compute(generator.literal(v.type), {}) for v in instance.variables}
        for variable in instance.variables:
            if variable.type == Power(INT) and generator.random.random() < 0.15:
                values[variable.value] = operators.NATURALS
        try:
            truths[evaluator.compute(instance.claim, values)] += 1
        except Undecided:
            continue
        except Undefined:
            # Only these are stated for any f(x), min(A) and max(A), defined or not.
            assert any(sign in lemma.text for sign in (")(x')", "min(", "max(")), values
        assert not truths[False], values
    assert truths[True] >= 20


def test_every_lemma_instance_is_true():
    count = 0
    for seed in range(400):
        generator, evaluator = Generator(seed), Evaluator({"S": CARRIER_SIZE})
        formulas = [generator.claim(), *generator.facts()]
        values = generator.values(evaluator) | MEMBERS
        for instance in lemmas_for(formulas, 1):
            with suppress(Undefined, Undecided):
                assert instance.variables or evaluator.compute(instance.claim, values), (seed, show(instance.claim))
                count += not instance.variables
    assert count > 100
