"""A property that can only hold for no reason gets a warning, and its honest twin gets none."""

import pytest

from tests.languages.csp.models import checked, codes, warnings
from tests.runs import Checked

LIFT = """var n; channel wire 0; channel post 1; channel lines[2] 0;
Cab(i) = ring.i -> open.i -> Cab(i) [] [i > 5] jam.i -> Stop;
Talk = (wire!1 -> post!2 -> lines[1]!3 -> Talk); Hear = wire?v -> post?w -> lines[1]?u -> at.n -> hum -> Hear;
Alarm = alarm -> Stop;
S = ((||| i:{0..1} @ Cab(i)) ||| Talk ||| Hear) \\ {hum};
"""


@pytest.mark.parametrize(
    ("atom", "reason"),
    [
        ("rong.0", "did you mean 'ring'?"),
        ("ring", "ring has 1 part"),
        ("ring.0.1", "ring has 1 part"),
        ("ring.2", "never has these values"),
        ('"ring.-1"', "never has these values"),
        ("ring!0", "no channel"),
        ("hum", "hidden in S"),
        ("Talk", "Talk is a process"),
        ("alarm", "an event of Alarm, which S does not run"),
        ("wire!1", "written like wire.1"),
        ("wire.2", "no output"),
        ("wire", "1 part"),
        ("post.2", "written like post!1"),
        ("post?3", "no output"),
        ("lines.3", "these indices"),
        ("lines[2].3", "these indices"),
        ("lines[0].3", "never has these values"),
    ],
)
def test_an_atom_that_matches_nothing(atom, reason):
    ((place, message),) = warnings(f"{LIFT}#assert S |= [] !{atom};")
    assert place == atom
    assert reason in message


@pytest.mark.parametrize(
    "atom", ["ring.1", '"ring.01"', "jam.1", "at.7", "wire.1", "post!2", "post?2", "lines[1].3", "terminate"]
)
def test_an_atom_that_the_text_has_is_in_order_though_no_run_reaches_it(atom):
    assert codes(checked(f"{LIFT}#assert S |= [] !{atom};")) == []


@pytest.mark.parametrize(
    ("process", "entry", "reason"),
    [
        ("Cab(0)", "ring", "ring has 1 part"),
        ("Cab(0)", "ring.1", "never has these values"),
        ("Cab(0)", "rong.0", "did you mean"),
        ("Cab(0)", "alarm", "does not run"),
        ("S", "hum", "it is hidden"),
        ("Talk", "wire.1", "both its output and its input"),
        ("(Talk ||| Hear)", "post.2", "cannot be hidden"),
    ],
)
def test_a_hidden_event_that_matches_nothing(process, entry, reason):
    ((place, message),) = warnings(f"{LIFT}T = {process} \\ {{{entry}}}; #assert T divergencefree;")
    assert place == entry
    assert reason in message


@pytest.mark.parametrize("entries", ["i:{0..9} @ ring.i", "wire.1", "at.4", "jam.0"])
def test_a_hidden_event_that_may_happen_is_in_order(entries):
    assert warnings(f"{LIFT}T = S \\ {{{entries}}}; #assert T divergencefree;") == []


@pytest.mark.parametrize(("entry", "count"), [("go.1", 0), ("go", 1), ("go.2", 1), ("og.1", 1), ("add", 1)])
def test_an_entry_of_an_alphabet_must_be_an_event_that_can_be_shared(entry, count):
    model = f"var n; A = a -> A; #alphabet A {{a, {entry}}}; B = go.1 -> add{{n = 1}} -> B; S = A || B;"
    assert [place for place, _ in warnings(model + "#assert S deadlockfree;")] == [entry] * count


@pytest.mark.parametrize(
    ("system", "count"),
    [
        ("Door(0) || (pass.0 -> Stop)", 1),
        ("(pass.0 -> Stop) || (Door(0) ||| Stop)", 1),
        ("Door(0) || (pass.0{n = 2} -> Stop)", 2),
        ("Door(0) || (pass.1 -> Stop)", 0),
        ("Door(0) ||| (pass.0 -> Stop)", 0),
        ("(Door(0) \\ {pass.0}) || (pass.0 -> Stop)", 0),
        ("Door(0) || Door(0)", 0),
    ],
)
def test_an_event_with_a_block_that_looks_shared(system, count):
    found = warnings(f"var n; Door(i) = pass.i{{n = 1}} -> Door(i); S = {system}; #assert S deadlockfree;")
    assert ["does not synchronise" in message for _, message in found] == [True] * count


@pytest.mark.parametrize(
    ("other", "places"),
    [
        ("pass -> Stop", ["pass"]),
        ("pass.0 -> Stop", []),
        ("pass -> pass.0 -> Stop", ["pass"]),
        ("pass.0.1 -> Stop", ["pass.0"]),
    ],
)
def test_an_event_that_lacks_a_part_of_its_partner(other, places):
    found = warnings(f"S = (pass.0 -> Stop) || ({other}); #assert S deadlockfree;")
    assert [place for place, _ in found] == places


@pytest.mark.parametrize(("operator", "places"), [("|||", ["a"]), ("||", [])])
def test_an_alphabet_that_nothing_uses(operator, places):
    found = warnings(f"A = a -> A; #alphabet A {{a}}; S = A {operator} A; #assert S deadlockfree;")
    assert [place for place, _ in found] == places


@pytest.mark.parametrize(
    "claim",
    ["|= [] low;", "|= [] !go;", "reaches high; // obligato: expect invalid", "deadlockfree;", "deterministic;"],
)
def test_a_process_that_does_nothing(claim):
    model = """var n; #define low n < 2; #define high n == 2;
    P = if (n == {start}) {{go{{n = 1}} -> Skip}} else {{P}}; #assert P {claim}"""
    (problem,) = checked(model.format(start=1, claim=claim)).json["diagnostics"]
    assert (problem["code"], "does no visible event" in problem["message"]) == ("vacuous-property", True)
    assert codes(checked(model.format(start=0, claim=claim))) == []


def test_a_process_whose_events_are_all_hidden_does_something():
    assert codes(checked("P = (a -> b -> Skip) \\ {a, b}; #assert P divergencefree;")) == []


@pytest.mark.parametrize(
    ("process", "claim", "expected"),
    [
        ("a{other = 1} -> P", "|= [] low;", ["vacuous-property"]),
        ("a{other = 1} -> P", "reaches high; // obligato: expect invalid", ["vacuous-property"]),
        ("a{other = 1} -> P", "reaches low;", ["vacuous-property"]),
        ("a{other = 1} -> P", "reaches low with max(other);", []),
        ("a{other = 1} -> P", "|= [] (low U a);", []),
        ("a{n[other] = 1} -> P", "|= [] low;", []),
        ("a{n = [1, 1]} -> P", "|= [] low;", []),
        ("a -> P [] [other == 1] b{n[1] = 2} -> P", "|= [] low;", []),
        ("c!1 -> c?v -> P", "|= [] roomy;", []),
    ],
)
def test_an_assertion_on_variables_that_its_process_never_assigns(process, claim, expected):
    model = f"""var n[2]; var other; channel c 2; Unused = set{{n[1] = 2}} -> Unused; P = {process};
    #define low n[1] < 2; #define high n[1] == 2; #define roomy low && !call(cfull, c); #assert P {claim}"""
    run = checked(model)
    assert (run.exit_code, codes(run)) == (0, expected)


SERVER = """var live = {live}; var busy; var owner; var asked[2];
Server = [live == 1] ask{{busy = 1; owner = 1; asked[1] = 1}} -> give{{busy = 0; owner = 0; asked[1] = 0}} -> Server
    [] idle -> Server [] [live == 2] error -> Stop;
#define working busy == 1;
#define owned owner == 1;
#define by_not (!working || owned);
#define by_unequal (busy != 1 || owner == 1);
#define by_equal (busy == 0 || owner > 0);
#define by_and !(working && !owned);
#define each (&& i:{{0..1}} @ (asked[i] != 1 || owned));
#define either (busy == 0 || busy == 1);
#define some (|| i:{{0..1}} @ asked[i] != 1);
"""


def server(claim, live):
    run = checked(f"{SERVER.format(live=live)}#assert Server {claim};")
    assert run.exit_code == 0
    return run


@pytest.mark.parametrize(
    "claim",
    [
        "|= [] (ask -> <> give)",
        "|= [] (working -> X give)",
        "|= [] (!ask || X give)",
        "|= !<> (ask && !X give)",
        "|= [] (ask -> X (give -> X !give)) && [] !error",
        "|= ([]<> ask) -> ([]<> give)",
        "|= [] by_not",
        "|= [] by_unequal",
        "|= [] by_equal",
        "|= [] by_and",
        "|= [] each",
        "reaches by_not",
    ],
)
def test_an_implication_whose_trigger_never_happens(claim):
    problems = server(claim, live=0).json["diagnostics"]
    assert {(p["code"], p["severity"], p["line"], p["column"]) for p in problems} == {
        ("vacuous-property", "warning", 13, 1)
    }
    assert codes(server(claim, live=1)) == []


@pytest.mark.parametrize("claim", ["|= ask -> <> give", "|= [] ask -> <> error", "|= [] (give -> X (error -> X idle))"])
def test_an_implication_that_is_tested_only_where_its_trigger_is_false(claim):
    assert codes(server(claim, live=1)) == ["vacuous-property"]


@pytest.mark.parametrize("claim", ["|= [] !error", "|= [] (error -> false)", "|= [] either", "|= [] some"])
def test_what_is_no_implication_has_no_trigger(claim):
    assert codes(server(claim, live=0)) == []


@pytest.mark.parametrize(
    ("condition", "claim"),
    [
        ("true", "|= [] (a || !a);"),
        ("true", "|= [] (a -> <> a);"),
        ("true", "|= [] !(a && b);"),
        ("true", "|= !a;"),
        ("x == x", "|= [] p;"),
        ("x + 1 > x", "|= <> p;"),
        ("x < y || x >= y", "|= [] p;"),
        ("x != 0 || x != 1", "|= [] p;"),
        ("!(x > 1 && x < 1)", "|= [] p;"),
        ("x == y", "|= [] p -> <> p;"),
        ("2 > 1", "reaches p;"),
        ("x == 0 && x == 1", "reaches p; // obligato: expect invalid"),
        ("true", "refines P;"),
        ("true", "refines Alias; Alias = P;"),
    ],
)
def test_a_tautology(condition, claim):
    run = checked(f"var x; var y; #define p {condition}; P = a{{x = 1 - x}} -> b -> P;\n#assert P {claim}")
    assert [(p["code"], p["line"]) for p in run.json["diagnostics"]] == [("tautology", 2)]


@pytest.mark.parametrize("condition", ["x >= 0", "x == 0 || x == 1", "x - y < 2", "x * x == x", "(x == 1) == x"])
def test_what_another_model_could_break_is_no_tautology(condition):
    run = checked(f"var x; var y; #define p {condition}; P = a{{x = 1 - x}} -> P; #assert P |= [] p;")
    assert (run.exit_code, codes(run)) == (0, [])


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("P refines<FD> Quiet", ["vacuous-property"]),
        ("Quiet refines P", ["vacuous-property"]),
        ("Quiet refines<F> P", ["vacuous-property"]),
        ("Quiet refines No", []),
        ("No refines<F> Maybe; Maybe = P <> Stop", []),
    ],
)
def test_a_refinement_that_compares_nothing(claim, expected):
    assert codes(checked(f"P = a -> P; Quiet = P \\ {{a}}; No = Stop; #assert {claim};")) == expected


def test_the_warnings_of_an_included_file_are_shown_at_its_include():
    part = "P = [false] a -> P [] b.1 -> P;\n#assert P |= [] (a -> <> b);"
    run = Checked({"main.csp": '\n#include "part.csp";', "part.csp": part}, given=["main.csp"])
    assert {(p["code"], p["file"], p["line"]) for p in run.json["diagnostics"]} == {
        ("unknown-event", "main.csp", 2),
        ("vacuous-property", "main.csp", 2),
    }
