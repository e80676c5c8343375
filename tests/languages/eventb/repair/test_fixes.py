import pytest

from tests.languages.eventb.engine.explore.test_exploring import LAMP
from tests.languages.eventb.syntax.test_reading import RODIN
from tests.models import BROKEN_BRIDGE, EXAMPLES, PATH, checks, machine, run
from tests.repairs import costs, eventb, titles

PEOPLE = "sets P R constants limit axioms @a finite(P) @b limit ∈ ℕ1"
BRIDGE = (EXAMPLES / "bridge/bridge.eventb").read_text("utf-8")


def repairs(files, name):
    return eventb(files).repairs(name)


def repaired(files, name, path=PATH):
    return (model := eventb(files)).after(model.fix(name)).files[path]


@pytest.mark.parametrize(
    ("invariant", "start", "event", "guard"),
    [
        ("v ∈ ℕ", "1", "then @a v ≔ v − 1", "v > 0"),
        ("v ∈ 0‥limit", "0", "any k where @g k ∈ ℕ then @a v ≔ v + k", "v + k ≤ limit"),
        ("v ⊆ P ∧ card(v) ≤ limit", "∅", "any p where @g p ∈ P ∖ v then @a v ≔ v ∪ {p}", "card(v) < limit"),
        ("v ∈ P ⇸ R", "∅", "any p r where @g p ∈ P ∧ r ∈ R then @a v ≔ v ∪ {p ↦ r}", "p ∉ dom(v)"),
        ("v ∈ P → ℕ", "P × {1}", "any p where @g p ∈ P then @a v(p) ≔ v(p) − 1", "v(p) > 0"),
        ("v ⊆ ℤ ∧ (∀x·x ∈ v ⇒ x < 9)", "∅", "any k where @g k ∈ ℤ then @a v ≔ v ∪ {k}", "k < 9"),
    ],
)
def test_the_guard_is_what_a_person_would_write(invariant, start, event, guard):
    text = machine("v", [invariant], f"v ≔ {start}", f"event e {event} end", PEOPLE)
    assert f"Add guard {guard} to e" in titles(repairs(text, "e/inv1/INV").fixes)


def test_the_bridge_gets_exactly_its_guard():
    (fix,) = repairs(BROKEN_BRIDGE, "ML_out/inv2/INV").fixes
    assert [call.model_dump(exclude_none=True) for call in fix.proposal.calls] == [
        {"function": "strengthenGuard", "machine": "island", "event": "ML_out", "predicate": "n < d"}
    ]


def test_a_missing_invariant_comes_before_a_guard():
    assert "  @inv2 n ∈ 0‥1\n  @inv3 on = FALSE ⇒ n ≤ 0\nevents" in repaired(LAMP, "up/inv2/INV")


def test_a_guard_for_well_definedness_goes_first():
    text = machine("n", ["n ∈ ℤ"], "n :∈ ℤ", "event e where\n  @g1 6 ÷ n = 1\nend")
    assert "where\n  @g2 n ≠ 0\n  @g1 6 ÷ n = 1\n" in repaired(text, "e/g1/WD")


def test_a_refinement_gets_its_guard_in_its_own_variables():
    abstract = machine("n", ["n ∈ ℕ"], "n ≔ 1", "event e where @g n > 0 then @a n ≔ n − 1 end")
    concrete = """machine r refines m variables k invariants @j n = k + 1
    events event INITIALISATION then @a k ≔ 0 end event e refines e then @a k ≔ k − 1 end end"""
    (fix,) = repairs(abstract + concrete, "e/g/GRD").fixes
    assert fix.proposal.title == "Add guard k ≥ 0 to e"
    # It stops at k = −1, but so does the abstract machine.
    assert costs(fix) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("where\r\n\t@c1: n /= 7 // why\r\nthen", "where\r\n\t@c1: n /= 7 // why\r\n\t@c2: n < 3\r\nthen"),
        ("where @c09: n /= 7 then", "where @c09: n /= 7 @c10: n < 3 then"),
        ("where @c1: n /= 7 /* why\r\n */ then", "where @c1: n /= 7 @c2: n < 3 /* why\r\n */ then"),
        ("then", "where @grd1: n < 3 then"),
    ],
)
def test_edits_keep_the_style_of_the_file(before, after):
    def text(guards):
        opening = "machine m variables n\r\ninvariants @i: n : 0..3\r\nevent INITIALISATION then @a: n := 0 end\r\n"
        return f"{opening}event e {guards} @a: n := n + 1 end\r\nend"

    assert repaired(text(before), "e/i/INV") == text(after)


def test_rodin_files_are_repaired_in_place():
    files = RODIN | {"m.bum": RODIN["m.bum"].replace("d ∈ 1‥n", "d ∈ ℕ1")}
    guard = '<org.eventb.core.guard name="guard1" org.eventb.core.label="grd1" org.eventb.core.predicate="d ≤ n"/>'
    text = repaired(files, "down/i/INV", "m.bum")
    assert text.replace(f" {guard}", "") == files["m.bum"]
    assert run(checks(files | {"m.bum": text})["down/i/INV"].task).holds


def test_a_guard_is_abduced_where_no_equation_glues_the_variables():
    abstract = machine(
        "n", ["n ∈ ℕ"], "n ≔ 0", "event up then @a n ≔ n + 1 end event reset where @g n > 0 then @a n ≔ 0 end"
    )
    concrete = """machine r refines m variables busy invariants @j busy = TRUE ⇔ n > 0
    events event INITIALISATION then @a busy ≔ FALSE end event up refines up then @a busy ≔ TRUE end
    event reset refines reset then @a busy ≔ FALSE end end"""
    assert eventb(abstract + concrete).fix().proposal.title == "Add guard busy = TRUE to reset"


def test_one_guard_mends_several_checks():
    events = "event leave any p where @g p ∈ P then @a inside ≔ inside ∖ {p} @b count ≔ count − 1 end"
    events += " event enter any p where @g p ∈ P ∖ inside then @a inside ≔ inside ∪ {p} @b count ≔ count + 1 end"
    invariants = ["inside ⊆ P", "count ∈ ℕ", "count = card(inside)"]
    model = eventb(machine("inside count", invariants, "inside, count ≔ ∅, 0", events, PEOPLE))
    fix = model.fix("leave/inv3/INV")
    assert (fix.proposal.title, fix.repaired) == ("Add guard p ∈ inside to leave", ("leave/inv3/INV", "leave/inv2/INV"))
    assert model.after(fix).failing == []


def test_a_guard_is_carried_into_a_refinement_in_another_file():
    refinement = """machine r refines island sees limits variables n events event INITIALISATION extends INITIALISATION
    end event ML_out refines ML_out then @act1 n ≔ n + 1 end event ML_in extends ML_in end end"""
    model = eventb({PATH: BROKEN_BRIDGE, "r.eventb": refinement})
    fix = model.fix()
    assert [(call.machine, call.predicate) for call in fix.proposal.calls] == [("island", "n < d"), ("r", "n < d")]
    assert model.after(fix).failing == []


@pytest.mark.parametrize(
    ("line", "invariant"),
    [
        ("  @inv2 n = outbound + parked + inbound\n", "n = outbound + parked + inbound"),
        ("  @inv3 outbound = 0 ∨ inbound = 0\n", None),
    ],
)
def test_a_deleted_invariant_comes_back_or_is_not_needed(line, invariant):
    model = eventb(BRIDGE.replace(line, ""))
    if invariant:
        fix = model.fix()
        assert fix.proposal.calls[0].predicates == (invariant,)
        assert "the model's behaviour is unchanged" in fix.receipt
        model = model.after(fix)
    assert model.failing == []


def test_a_quantified_invariant_is_found():
    events = """event grant any p r where @g p ↦ r ∈ allowed then @a held ≔ held ∪ {p ↦ r} end
    event use any p r where @g p ↦ r ∈ held then @a used ≔ used ∪ {p ↦ r} end"""
    context = "sets P R constants allowed axioms @a allowed ∈ P ↔ R"
    model = eventb(machine("held used", ["held ∈ P ↔ R", "used ⊆ allowed"], "held, used ≔ ∅, ∅", events, context))
    assert model.fix().proposal.title == "Add invariant held ⊆ allowed to m"


@pytest.mark.parametrize(
    ("invariants", "start", "events", "title"),
    [
        (["a ∈ 1‥5", "b ∈ ℤ"], "a, b ≔ 0, 0", "", "Change act of INITIALISATION to a, b ≔ 1, 0"),
        (["a ∈ ℤ", "b = 2 ∗ a"], "a ≔ 3", "", "Add action b ≔ 2 ∗ 3 to INITIALISATION"),
        (["a ∈ ℤ", "b = a"], "a, b ≔ 0, 0", "event e then @x a ≔ a + 1 end", "Add action b ≔ a + 1 to e"),
        (
            ["a ∈ ℤ", "a + b = 0"],
            "a, b ≔ 0, 0",
            "event e then @x a ≔ a + 1 @y b ≔ b + 1 end",
            "Change x of e to a ≔ a − 1",
        ),
    ],
)
def test_a_real_fault_gets_an_action_or_a_first_value(invariants, start, events, title):
    model = eventb(machine("a b", invariants, start, events))
    assert (fix := model.fix()).proposal.title == title
    assert model.after(fix).failing == []


def test_a_missing_witness_is_found():
    abstract = machine("n", ["n ∈ ℕ"], "n ≔ 0", "event add any k where @g k ∈ ℕ then @a n ≔ n + k end")
    concrete = """machine r refines m variables n events event INITIALISATION extends INITIALISATION end
    event add refines add any j where @g j ∈ 1‥9 then @a n ≔ n + j end end"""
    model = eventb(abstract + concrete)
    assert titles(model.static_fixes("missing-witness"))[0] == (fix := model.fix()).proposal.title
    assert fix.proposal.title == "Give add the witness k = j"
    assert model.after(fix).failing == []


def test_a_variant_is_found():
    model = eventb(BRIDGE.replace("variant 2 ∗ outbound + parked", "variant outbound + parked"))
    assert "variant 2 ∗ outbound + parked" in model.after(model.fix("IL_in/VAR")).text
    model = eventb(BRIDGE.replace("variant 2 ∗ outbound + parked\n", ""))
    assert model.after(model.static_fixes("convergence")[0]).text == BRIDGE


def test_a_missing_axiom_is_offered_and_nothing_is_written_in_its_place():
    model = eventb(machine("n", ["n ∈ 0‥d"], "n ≔ 1", "", "constants d axioms @a d ∈ ℕ"))
    axiom, action, *_ = model.repairs(alternatives=True).fixes
    assert (axiom.proposal.title, costs(axiom)) == ("Add axiom d > 0 to c", ["changes-requirements"])
    assert (action.proposal.title, costs(action)) == ("Change act of INITIALISATION to n ≔ 0", ["cause-elsewhere"])
    assert "it changes the requirements: it adds the axiom d > 0" in axiom.receipt


def test_an_undefined_invariant_gets_what_it_needs_before_it():
    events = "event set any p k where @g p ∈ P ∧ k ∈ ℕ then @a f(p) ≔ k end"
    model = eventb(machine("f", ["f ⊆ P × ℕ", "∀p·f(p) ≥ 0"], "f ≔ P × {0}", events, PEOPLE))
    assert "  @inv3 f ∈ P → ℕ\n  @inv2 " in model.after(model.fix("inv2/WD")).text


def test_an_undecided_goal_gets_a_hint_and_no_guard():
    evens = "{k·k ∈ ℕ ∧ (k + 2 ∗ n) mod 2 = 0 ∣ k}"
    text = f"""context c constants n axioms @a n ∈ ℕ @b n ∗ 0 ∈ {evens}
  theorem @t ∃X·X ⊆ ℕ ∧ (∀k·k ∈ ℕ ⇒ (k ∈ X ⇔ k + 1 ∉ X))
end"""
    model = eventb(text)
    mended = model.after(model.fix("t/THM"))
    assert f"  // obligato: t/THM witness X = {evens}\n  theorem @t" in mended.text
    assert mended.failing == []
