"""A long chain in UCLID5 or CSP# is checked to a verdict up to its limit, and refused with one error past it."""

from pathlib import Path

import pytest

from obligato.languages.uclid.semantics.calls import DEEPEST_CALLS
from obligato.languages.uclid.semantics.program import DEEPEST_EXPANSION
from obligato.languages.uclid.semantics.scope import DEEPEST_MODULES
from tests.files.samples import as_json
from tests.languages.csp.models import errors as csp_errors


def links(count, line):
    """Return lines in which THIS counts up from 1, and LAST is the number before."""
    return "".join(line.replace("THIS", str(n)).replace("LAST", str(n - 1)) + "\n" for n in range(1, count + 1))


def main(text):
    """The invariant is false at step 1 if the chain makes x 1 there."""
    return f"module main {{ var x : integer; init {{ x = 0; }}\n{text}\ninvariant low : x < 1; control {{ bmc(1); }} }}"


def procedures(count):
    chain = links(count - 1, "procedure pTHIS() modifies x; { call pLAST(); }")
    return main(f"procedure p0() modifies x; {{ x = 1; }}\n{chain}next {{ call p{count - 1}(); }}")


def defines(count):
    chain = links(count - 1, "define dTHIS(a : integer) : integer = dLAST(a);")
    return main(f"define d0(a : integer) : integer = a;\n{chain}next {{ x' = d{count - 1}(1); }}")


def arms(count):
    chain = links(count - 2, "x == THIS : { x' = 0; }")
    return main(f"next {{ case {chain} x == 0 : {{ x' = 1; }} esac }}")


def instances(count):
    first = "module m0 { output y : integer; next { y' = 1; } }\n"
    chain = links(count - 2, "module mTHIS { output y : integer; instance i : mLAST(y : (y)); next { next (i); } }")
    return first + chain + main(f"instance i : m{count - 2}(y : (x)); next {{ next (i); }}")


def imports(count):
    chain = links(count - 2, "module mTHIS { import mLAST; }")
    last = main(f"import m{count - 2}; next {{ x' = one; }}")
    return f"module m0 {{ const one : integer = 1; }}\n{chain}{last}"


LIMITS = {
    procedures: DEEPEST_CALLS,
    defines: DEEPEST_EXPANSION,
    arms: DEEPEST_EXPANSION,
    instances: DEEPEST_MODULES,
    imports: DEEPEST_MODULES,
}


def check(path, text):
    path.write_text(text)
    code, result = as_json("check", "--timeout", "120", path)
    errors = [
        (problem["code"], problem["message"]) for problem in result["diagnostics"] if problem["severity"] == "error"
    ]
    return code, [check["status"] == "refuted" for check in result["checks"]], errors


@pytest.mark.parametrize("chain", LIMITS)
def test_a_chain_is_checked_up_to_its_limit_and_refused_past_it(tmp_path, chain):
    limit = LIMITS[chain]
    assert check(tmp_path / "m.ucl", chain(limit)) == (1, [False, True], [])
    code, checks, ((kind, message),) = check(tmp_path / "m.ucl", chain(limit + 1))
    assert (code, checks, kind, f"more than {limit:,}" in message) == (2, [], "limit", True)


def test_the_manual_states_the_limits():
    manual = (Path(__file__).parents[2] / "docs/files.md").read_text("utf-8")
    rows = [f"| {DEEPEST_CALLS} procedures", f"| {DEEPEST_MODULES} modules", f"| {DEEPEST_EXPANSION:,} levels"]
    assert [row for row in rows if row not in manual] == []


def test_a_cycle_of_procedures_that_is_longer_than_the_limit_is_still_an_error(tmp_path):
    text = procedures(2 * DEEPEST_CALLS).replace("x = 1;", f"call p{2 * DEEPEST_CALLS - 1}();")
    code, checks, errors = check(tmp_path / "m.ucl", text)
    assert (code, checks, {kind for kind, _ in errors}) == (2, [], {"recursion"})


def test_modules_that_each_import_the_last_twice_do_not_double(tmp_path):
    text = imports(2)
    text += links(59, "module nTHIS { import nLAST; import nLAST; }").replace("n0", "m0")
    code, _, errors = check(tmp_path / "m.ucl", text)
    assert (code, {kind for kind, _ in errors}) == (2, {"duplicate"})


def test_only_the_processes_on_a_cycle_of_calls_are_reported():
    text = "Before = P1;\n" + links(300, "PTHIS = PLAST;") + "P0 = P299 [] After;\nAfter = a -> Before;"
    assert {name for name, _ in csp_errors(text)} == {f"P{n}" for n in range(300)}


def test_a_long_chain_of_processes_with_no_event_is_not_called_recursion(tmp_path):
    text = "P0 = a -> P0;\n" + links(1_000, "PTHIS = PLAST;") + "#assert P1000 deadlockfree;"
    code, _, ((kind, message),) = check(tmp_path / "m.csp", text)
    assert (code, kind, "processes in a row call the next" in message) == (2, "run-time", True)
