import pickle
from dataclasses import FrozenInstanceError

import pytest

from obligato.languages.csp.engine.term_kinds import AtomicTerm, SpawnTerm
from obligato.languages.csp.engine.terms import Terms
from obligato.languages.csp.semantics.process_trees import SKIP, STOP, Binder, Interrupt, Sequential
from obligato.languages.csp.semantics.program import Program
from obligato.languages.csp.semantics.trees import Site
from obligato.languages.csp.semantics.value_trees import Cell, Foreign, Number, Operation, Operator, Parameter


def increment(site):
    return Operation(Operator.ADD, Cell(0), Number(1), Site(site))


def test_nodes_of_different_kinds_differ_though_their_fields_are_equal():
    nodes = [Parameter("x"), Foreign("x"), Binder("x"), STOP, SKIP, Sequential(STOP, SKIP), Interrupt(STOP, SKIP)]
    assert [nodes.count(node) for node in nodes] == [1] * len(nodes)


def test_equal_text_is_equal_wherever_it_stands():
    assert len({increment(1), increment(2)}) == 1


def test_a_node_cannot_be_changed():
    with pytest.raises(FrozenInstanceError):
        increment(1).left = Number(0)


def test_hashing_a_tree_does_not_change_the_key_of_its_task():
    tree = increment(7)
    packed = pickle.dumps(tree)
    hash(tree)
    assert pickle.dumps(tree) == packed
    assert (pickle.loads(packed), int(pickle.loads(packed).site)) == (tree, 7)


def test_equal_terms_are_one_object():
    terms = Terms(Program())
    assert terms.make(AtomicTerm, terms.stop) is terms.make(AtomicTerm, terms.stop)
    assert terms.make(AtomicTerm, terms.stop) != terms.make(SpawnTerm, terms.stop)


def test_a_field_that_is_left_out_has_its_default_also_after_pickling():
    assert (Cell(3).bounds, Cell(3)) == (None, Cell(offset=3, bounds=None))
    assert repr(pickle.loads(pickle.dumps(Cell(3)))) == "Cell(offset=3, bounds=None)"
