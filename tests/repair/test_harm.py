"""Removing behaviour always makes checks pass, so each way of doing that has a cost, and is never applied unasked."""

import pytest

from obligato.languages.csp.repair import functions as pat_functions
from obligato.languages.eventb.repair.functions import AddInvariant, AddWitness, StrengthenGuard, UpdateAction
from obligato.languages.uclid.repair import functions as uclid_functions
from tests.languages.uclid.models import main
from tests.models import machine
from tests.repairs import costs, eventb, pat, uclid

STOCK = machine(
    "shelf sold",
    ["shelf ∈ ℕ ∧ sold ∈ ℕ", "shelf + sold = 8"],
    "shelf, sold ≔ 8, 0",
    "event sell any k where @g k ∈ 0‥shelf then @a shelf ≔ shelf − k end",
)
DIAL = machine("hour", ["hour ∈ 0‥11"], "hour ≔ 0", "event tick then @a hour ≔ hour + 1 end")
DIAL_AND_LAMP = machine(
    "hour lit",
    ["hour ∈ 0‥11", "lit ∈ BOOL"],
    "hour, lit ≔ 0, FALSE",
    "event tick then @a hour ≔ hour + 1 end event switch then @a lit ≔ bool(lit = FALSE) end",
)
LOCKERS = machine(
    "locker",
    ["locker ∈ GUEST ⤔ BOX"],
    "locker ≔ ∅",
    """event take any g b where @g g ∉ dom(locker) ∧ b ∉ ran(locker) then @a locker ≔ locker ∪ {g ↦ b} end
    event swap any g b where @g g ∈ dom(locker) ∧ b ∉ ran(locker) then @a locker ≔ locker ∪ {g ↦ b} end
    event leave any g where @g g ∈ dom(locker) then @a locker ≔ {g} ⩤ locker end""",
    "sets GUEST BOX",
)
TWINS = machine(
    "a b",
    ["a ∈ ℕ ∧ b ∈ ℕ", "b ≤ 5"],
    "a, b ≔ 0, 0",
    "event up where @g a < 5 then @a a, b ≔ a + 1, b + 1 end event reset then @a a, b ≔ 0, 0 end",
)
DOORS = machine(
    "front back",
    ["front ∈ STATE ∧ back ∈ STATE", "front = shut ∨ back = shut", "front ≠ ajar"],
    "front, back ≔ shut, shut",
    "event open_front where @g back = shut then @a front ≔ wide end event close then @a front ≔ shut end",
    "sets STATE constants shut wide ajar axioms @a STATE = {shut, wide, ajar}",
)
BOILER = machine(
    "heat siren",
    ["heat ∈ 0‥9 ∧ siren ∈ BOOL", "heat > 6 ⇒ siren = TRUE"],
    "heat, siren ≔ 0, FALSE",
    "event warm where @g heat < 9 then @a heat ≔ heat + 1 end event cool where @g heat > 0 then @a heat ≔ heat − 1 end",
)
PIPE = (
    machine("sum", ["sum ∈ ℕ"], "sum ≔ 0", "event add any k where @g k ∈ ℕ then @a sum ≔ sum + k end")
    + """machine r refines m variables sum last invariants @j last ∈ ℕ events
    event INITIALISATION then @a sum, last ≔ 0, 0 end
    event add refines add any j where @g j ∈ ℕ then @a sum ≔ sum + last @b last ≔ j end end"""
)


def guard(event, predicate, name="m"):
    return StrengthenGuard(machine=name, event=event, predicate=predicate)


@pytest.mark.parametrize(
    ("text", "calls", "cost"),
    [
        (DIAL, [guard("tick", "hour < 11")], "deadlock"),
        (DIAL_AND_LAMP, [guard("tick", "hour < 11")], "stalls"),
        (
            STOCK,
            [guard("sell", "k = 0")],
            "freezes-state",
        ),
        (
            LOCKERS,
            [UpdateAction(machine="m", event="swap", label="a", assignment="locker ≔ {g ↦ b}")],
            "discards-state",
        ),
        (BOILER, [guard("warm", "heat < 6 ∨ siren = TRUE")], "disables"),
        (TWINS, [guard("up", "b < 5")], "no-real-run"),
        (DOORS, [guard("open_front", "wide ≠ ajar")], "cause-elsewhere"),
        (
            PIPE,
            [AddWitness(machine="r", event="add", name="k", predicate="k = j"), guard("add", "j = last", "r")],
            "second-edit",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_an_event_b_edit_that_passes_every_check_can_still_have_a_cost(text, calls, cost):
    model = eventb(text)
    target = next(name for name in model.failing if name.startswith(calls[0].event))
    assert cost in costs(model.admit(*calls, target=target))


@pytest.mark.parametrize("text", [DIAL, DIAL_AND_LAMP, DOORS], ids=["deadlock", "stall", "distinctness"])
def test_nothing_is_written_where_every_fix_has_a_cost(text):
    assert eventb(text).written().text == text


@pytest.mark.parametrize(
    ("text", "right"),
    [
        (STOCK, "sold ≔ sold + k"),
        (LOCKERS, "locker ≔ locker <+ {g ↦ b}"),
        (TWINS, "@inv3"),
        (PIPE, "k = last"),
    ],
    ids=["action", "relation", "invariant", "witness"],
)
def test_what_is_written_is_what_the_author_meant(text, right):
    written = eventb(text).written()
    assert right in written.text and written.failing == []
    assert written.text.count("@g") == text.count("@g")


def test_a_choice_that_is_narrowed_until_the_machine_stops_has_a_cost():
    model = eventb(machine("n", ["n ∈ 0‥3"], "n ≔ 0", "event jump where @g n ≠ 3 then @a n :∈ {1, 4} end"))
    assert "deadlock" in costs(
        model.admit(UpdateAction(machine="m", event="jump", label="a", assignment="n :∈ {1, 3}"))
    )


def test_a_refinement_may_not_stop_where_its_abstraction_goes_on():
    events = "event down where @g n > 0 then @a n ≔ n − 1 end event fill where @g n = 0 then @a n ≔ 2 end"
    concrete = """machine r refines m variables n events event INITIALISATION extends INITIALISATION end
    event down refines down then @a n ≔ n − 1 end end"""
    model = eventb(machine("n", ["n ∈ ℕ"], "n ≔ 2", events) + concrete)
    assert costs(model.admit(guard("down", "n > 0", "r"), target="down/g/GRD")) == ["deadlock"]


def test_an_invariant_whose_proof_rests_on_a_false_one_is_neither_proved_nor_added():
    events = "event up then @a n ≔ n + 1 end event alarm where @g n > 40 then @a rang ≔ TRUE end"
    model = eventb(machine("n rang", ["n ∈ 0‥40", "rang ∈ BOOL"], "n, rang ≔ 0, FALSE", events))
    assert "rang = FALSE" not in model.proved_invariants()
    assert "rang = FALSE" in [conjecture.text for conjecture in model.invariants().conjectures]


def test_an_invariant_that_only_keeps_an_event_from_happening_has_a_cost():
    events = "event go where @g armed = TRUE then @a n ≔ −1 end event idle end"
    model = eventb(machine("n armed", ["n ∈ ℕ", "armed ∈ BOOL"], "n, armed ≔ 0, FALSE", events))
    assert costs(model.admit(AddInvariant(machine="m", predicates=("armed = FALSE",)))) == ["cause-elsewhere"]


CALLS = """var waiting[2];
Caller(i) = ring.i{waiting[i] = 1} -> Caller(i);
Desk = [waiting[1] == 1] answer.1{waiting[1] = 0} -> Desk [] idle -> Desk;
Office = (||| i:{0..1} @ Caller(i)) ||| Desk;
#define ignored (waiting[0] == 1);
#assert Office |= [] (ring.0 -> X !ignored);
"""
VENDING = """var credit = 0;
Machine = coin{credit = credit + 2} -> show.credit -> refund{credit = 0} -> Machine;
Rules = coin -> show.1 -> refund -> Rules;
#assert Machine refines Rules;
"""
TABLE = """var free[2] = [1, 1];
P(i) = [free[i] == 1] left.i{free[i] = 0} -> [free[1 - i] == 1] right.i{free[1 - i] = 0}
    -> done.i{free[0] = 1; free[1] = 1} -> P(i);
Table = P(0) ||| P(1);
#assert Table deadlockfree;
"""


def test_a_guard_that_removes_the_trigger_of_a_property_has_a_cost():
    model = pat(CALLS)
    assert "disables" in costs(model.admit(pat_functions.StrengthenGuard(line=2, event="ring", condition="i != 0")))
    assert "i != 0" not in model.written().text


def test_a_process_is_not_stopped_so_that_it_refines_another():
    assert pat(VENDING).written().text in (VENDING, VENDING.replace("+ 2", "+ 1"))


def test_a_deadlock_is_not_mended_by_dropping_a_lock():
    assert TABLE.count("] == 1]") == pat(TABLE).written().text.count("] == 1]")


CACHE = """var memory, cached, shown, wanted : bv4;
input write : boolean;
input data : bv4;
init { memory = 0bv4; cached = 0bv4; shown = 0bv4; wanted = 0bv4; }
next {
  if (write) { memory' = data; }
  cached' = memory;
  shown' = cached;
  wanted' = memory;
}
invariant agrees : shown == wanted;"""
MIXER = """var key, tag, out : bv4;
init { tag = 3bv4; out = 0bv4; }
next {
  tag' = tag + 1bv4;
  out' = out + tag;
}
hyperinvariant[2] hides : out.1 == out.2;"""


def test_the_reference_is_not_made_to_copy_the_design():
    model = uclid(main(CACHE, "bmc(4);"))
    fix = model.admit(uclid_functions.CorrectAssignment(line=11, target="wanted'", value="cached"))
    assert "edits-compared-side" in costs(fix)
    assert model.written().text == model.text


def test_a_hyperinvariant_that_is_only_not_inductive_gets_no_guard():
    model = uclid(main(MIXER, "induction;"))
    assert model.failing
    assert "next {\n  tag' = tag + 1bv4;\n  out' = out + tag;\n}" in model.written().text


def test_a_leak_is_not_mended_by_giving_the_secret_a_value():
    model = uclid(main(MIXER.replace("out + tag", "out + key"), "bmc(2);"))
    fix = model.admit(uclid_functions.CorrectInitialValue(module="main", variable="key", value="1bv4"))
    assert costs(fix) == ["pins-value"]


def test_a_guard_that_keeps_every_harmless_step_is_written_though_another_test_would_pass_too():
    text = """var lid = false; var spinning = false;
    Lid = [!lid] lift{lid = true} -> Lid [] [lid] shut{lid = false} -> Lid;
    Drum = [!spinning && !lid] spin{spinning = true} -> Drum [] [spinning] rest{spinning = false} -> Drum;
    Washer = Lid ||| Drum;
    #define safe !(lid && spinning);
    #assert Washer |= [] safe;"""
    assert pat(text).written().text == text.replace("[!lid]", "[!lid && !spinning]")


def test_writes_are_not_limited_to_the_one_address_that_a_property_watches():
    body = """var cells : [bv2]bv2; var copy : bv2; const watched : bv2; input at, data : bv2; input write : boolean;
    init { cells = const(0bv2, [bv2]bv2); copy = 0bv2; }
    next { if (write) { cells' = cells[at -> data]; copy' = data; } }
    invariant tracks : cells[watched] == copy;"""
    fix = uclid(main(body, "bmc(2);")).admit(uclid_functions.GuardBranch(line=5, condition="at == watched"))
    assert "pins-value" in costs(fix)


def test_a_failure_in_the_procedure_of_an_instance_is_a_real_one():
    part = """module part { var n : integer;
    procedure [noinline] reset() modifies n; ensures n == 0; { n = 1; } }"""
    model = uclid(
        main("instance one : part(); init { call one.reset(); } invariant zero : one.n == 0;", "bmc(1);", part)
    )
    assert not model.analysis.may_be_spurious(model.check("verify_one.reset/postcondition of reset"))
