from obligato.smt import terms
from obligato.smt.quantifiers import exists, forall, substitute
from obligato.smt.script import symbol
from obligato.smt.terms import BOOL, INT, Term

X, Y = terms.variable("x", INT), terms.variable("y", INT)


def p(*args):
    return Term("p", BOOL, args)


def test_one_point_rule():
    assert exists([X], terms.both(terms.equal(X, terms.ONE), p(X))) == p(terms.ONE)
    assert "exists" in exists([X], terms.equal(X, terms.add(X, X))).text
    assert "forall" in forall([X], terms.any_of([terms.equal(X, terms.ONE), p(X)])).text


def test_substitution_does_not_capture():
    assert substitute(forall([Y], p(X, Y)), {X: Y}).text == "(forall ((y_ Int)) (p y y_))"


def test_two_quantifiers_of_one_variable_stay_apart():
    either = terms.any_of([forall([Y], p(X, Y)), forall([Y], p(Y, X))])
    assert forall([X], either).text.count("(y Int)") == 2


def test_names_are_spelt_apart():
    assert len({symbol(name) for name in ("é", "e", "%e9%", "x'", "x%27%")}) == 5
