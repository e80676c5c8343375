"""The classes that name the parts of a parse tree agree with the grammars."""

import re
from typing import get_args, get_origin, get_type_hints

import pytest

from obligato.core.resources import read_resource
from obligato.core.source import Source
from obligato.languages.csp.syntax import ast as csp_ast
from obligato.languages.csp.syntax.parser import parse as parse_csp
from obligato.languages.uclid.syntax import ast as uclid_ast
from obligato.languages.uclid.syntax.parser import parse as parse_uclid
from obligato.syntax.trees import Rule

# These texts use every rule. They only have to parse, apart from the one error that makes a broken node.
UCLID = """
module m {
  type * = n.*; define * = n.*; const * = n.*; function * = n.*; synthesis function * = n.*; import n;
  var a, b : integer; const c : integer = 1; type t; type u = n.t; type e = enum { A }; type r = record { f : bv8 };
  type v = [integer]{t, t}; type w = t * t -> t; datatype d = | Nil() | Cons(h : t);
  function f(x : t) : t; define g(s : group(t)) : t = lambda (x : t) . x; oracle function [o] p(x : t) : t;
  synthesis function s(x : t) : t grammar h(x) ensures true; grammar h(x : t) : t = { (y : t) ::= x | const t; }
  group k : t = { 1, 2 }; macro z { skip; } instance i : n(p : (a), q : ());
  procedure [inline] q(x : t) returns (y : t) requires x; ensures y; modifies a; {
    var l : t; a, b[1], r.f, b[1:0] = 1, 2, 3, ??; assert !a; assume a; havoc a; z; ??
    if (*) {} else {} if (a) {} case a : {} default : {} esac while (a) invariant a; {}
    for j in range(0, 1) {} for (j : t) in range(0, 1) {} call (a) = i.q(1); call q();
  }
  init { = ; } next { a' = b'; next (i); }
  property [LTL] x : a && b || c; invariant y : 0 < a < 2; hyperinvariant [2] h : a.1; hyperaxiom [2] a;
  axiom forall (x : t) pattern [f(x)] :: finite_exists (y : t) in k :: {a[1 -> 2], r[f := 1]};
  axiom named : if (a) then const(1, v) else const_record(f := 1);
  control { v = bmc[properties = [x]](1); check; v.print_cex(a); assign_macro(z, {}); }
}
"""
CSP = r"""
#import "l"; #include "f"; #define N 2; #define m(a, b) { a = b }; enum { A }; channel c[2] 1;
var<List> l = new List(); var x[2] : {0..1} = *; var y : {..} = [1, 0..2, 0(2)]; var z;
#alphabet P { a.1, i:{0..1} @ b.i };
P(n : {0..1}, k) = [n < 1 && k > 1] a.n+1 { var t[2] = -1; ; if (t) t++; else {} while (t) l.Add(1); } -> Skip;
Q = (tau -> Stop ||| c[0]!1 -> Q || c[0]?[v]v {} -> Q [] Q <> Q [*] Q interrupt Q; Q) \ { a };
R() = case { call(f, 1): atomic { assert(&& i:{1, 2} @ l$Count) } default: ifb (x[0]) { Q } };
S() = if (1) { ||| i:{0..1} @ Q } else { [] i:{0..1} @ [*] j:{0} @ ||| {..} @ P(1, 2) };
#assert Q deadlockfree; #assert Q reaches g with min(x); #assert Q refines <F> R(); #assert Q |= [] (c[0]!1 -> "a");
"""


def uclid_nodes():
    return [node for module in parse_uclid(Source("m.ucl", UCLID)).modules for node in module.find_all(Rule)]


def csp_nodes():
    file = parse_csp(Source("m.csp", CSP))
    assert file.problems == ()
    return [node for declaration in file.declarations for node in declaration.find_all(Rule)]


def has_type(value, annotation):
    if get_origin(annotation) is list:
        return isinstance(value, list) and all(isinstance(item, get_args(annotation)[0]) for item in value)
    return isinstance(value, annotation)


@pytest.mark.parametrize("nodes", [uclid_nodes, csp_nodes])
def test_each_field_has_the_type_that_its_class_states(nodes):
    for node in nodes():
        fields = get_type_hints(type(node)).items() - get_type_hints(Rule).items()
        assert [name for name, annotation in fields if not has_type(getattr(node, name), annotation)] == [], node.kind


@pytest.mark.parametrize(("name", "ast", "nodes"), [("uclid", uclid_ast, uclid_nodes), ("pat", csp_ast, csp_nodes)])
def test_each_rule_has_a_class_and_is_tried_above(name, ast, nodes):
    grammar = read_resource("grammars", f"{name}.lark")
    rules = {*re.findall(r"^([a-z]\w*):(?!.*-> \w+$)", grammar, re.MULTILINE), *re.findall(r"-> (\w+)", grammar)}
    classes = {kind.rule for kind in vars(ast).values() if hasattr(kind, "rule")}
    assert rules - classes <= {"left_chain", "right_chain"}
    assert rules - {node.kind for node in nodes()} <= {"left_chain", "right_chain", "file"}
