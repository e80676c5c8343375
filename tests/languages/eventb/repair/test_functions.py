import pytest

from obligato.languages.eventb.repair import functions, proof_functions, questions
from obligato.languages.eventb.repair.proof_functions import Binding
from obligato.repair.gate.check_runner import Rejected
from tests.languages.eventb.syntax.test_reading import RODIN
from tests.models import BROKEN_BRIDGE, machine
from tests.repairs import BUDGET, Model, eventb, titles

TEXT = """context c constants d
axioms
  @axm1 d ∈ ℕ
  @axm2 ∀k·k ∈ ℕ ⇒ k + d ≥ 0
end
machine m sees c variables n
invariants
  // Counted from zero.
  @inv1 n ∈ ℕ
events
  event INITIALISATION then @act1 n ≔ 0 end
  event up
  where
    @grd1 d = n
  then
    @act1 n ≔ n /* one more */ + 1
  end
end"""
ABOUT = {"component": "m", "obligation": "up/inv1/INV"}
ONE = (Binding(variable="k", value="n + 1"),)


@pytest.mark.parametrize(
    ("call", "written"),
    [
        (
            proof_functions.Instantiate(**ABOUT, hypothesis="axm2", values=ONE),
            ["instantiate axm2 with k = n + 1\n  event up"],
        ),
        (proof_functions.CaseDistinction(**ABOUT, predicate="n=0"), ["  // obligato: up/inv1/INV cases n = 0\n"]),
        (proof_functions.AddLemma(**ABOUT, predicate="n+1>0"), ["lemma n + 1 > 0"]),
        (proof_functions.UnfoldDefinition(**ABOUT, names=("n",)), ["unfold n"]),
        (proof_functions.SelectHypotheses(**ABOUT, labels=("inv1", "grd1")), ["using inv1 grd1"]),
        (
            proof_functions.AddTheoremAndUse(**ABOUT, context="c", predicate="∀k·k ∈ ℕ ⇒ k + 1 ∈ ℕ", values=ONE),
            ["  theorem @thm1 ∀k·k ∈ ℕ ⇒ k + 1 ∈ ℕ\nend", "instantiate c.thm1 with k = n + 1"],
        ),
        (proof_functions.AddAxiomAndUse(**ABOUT, context="c", predicate="d > 0"), ["@axm3 d > 0", "using c.axm3"]),
        (proof_functions.AddGuardAndUse(**ABOUT, predicate="n ≥ 0"), ["@grd2 n ≥ 0", "using grd2"]),
        (functions.StrengthenInvariant(machine="m", label="inv1", predicate="n ≤ d + 1"), ["@inv1 n ≤ d + 1 ∧ n ∈ ℕ"]),
        (functions.AddInvariant(machine="m", predicates=("n ≥ 0",), before="inv1"), ["@inv2 n ≥ 0\n  // Counted"]),
        (
            functions.UpdateAction(machine="m", event="up", label="act1", assignment="n:=n+2"),
            ["n ≔ n + 2 /* one more */"],
        ),
    ],
)
def test_what_a_function_writes_is_read_back(call, written):
    model = eventb(TEXT).calling(call)
    assert [piece for piece in written if piece not in model.text] == []
    assert (model.analysis.problems, model.failing) == ([], [])


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (functions.AddAxiom(context="m", predicate="d > 0"), "m is not a context"),
        (functions.AddAction(machine="m", event="down", assignment="n ≔ 1"), "m has no event down"),
        (functions.UpdateAction(machine="m", event="up", label="act9", assignment="n ≔ 1"), "nothing here is labelled"),
        (functions.AddInvariant(machine="m", predicates=("n > 0\n@x ⊥",)), "is not one predicate"),
        (proof_functions.AddLemma(**ABOUT, predicate="⊤\n// obligato: * waive x"), "is not one predicate"),
        (proof_functions.SelectHypotheses(**ABOUT, labels=("inv1\nend",)), "a hint cannot name"),
    ],
)
def test_arguments_that_do_not_fit_are_refused(call, reason):
    with pytest.raises(Rejected, match=reason):
        eventb(TEXT).calling(call)


def test_questions_are_answered():
    about, model = {"component": "island", "obligation": "ML_out/inv2/INV"}, eventb(BROKEN_BRIDGE).analysis
    assert questions.ShowSequent(**about).answer(model, BUDGET).endswith("n + 1 ≤ d")
    assert questions.RunModelChecker(**about).answer(model, BUDGET).endswith("INITIALISATION → ML_out → ML_out")


def test_functions_edit_rodin_files():
    about = {"component": "m", "obligation": "down/i/INV"}
    model = Model(RODIN).calling(
        functions.Declare(component="m", name="z"),
        functions.AddInvariant(machine="m", predicates=("z ∈ ℕ", "z < 2")),
        functions.AddAction(machine="m", event="INITIALISATION", assignment="z ≔ 0"),
        functions.StrengthenInvariant(machine="m", label="i", predicate="n > −1"),
        proof_functions.CaseDistinction(**about, predicate="n < 3"),
        proof_functions.AddLemma(**about, predicate="n > −1"),
    )
    assert (
        'comment="obligato: down/i/INV cases n &lt; 3&#10;obligato: down/i/INV lemma n &gt; −1"' in model.files["m.bum"]
    )
    assert len(model.check("down/i/INV").hint_set.hints) == 2
    assert (model.analysis.problems, model.failing) == ([], [])


def test_invariants_open_their_clause_once():
    model = eventb("machine m\nevents\nevent INITIALISATION end\nend")
    assert model.calling(functions.AddInvariant(machine="m", predicates=("1 < 2", "2 < 3"))).text.startswith(
        "machine m\ninvariants\n  @inv1 1 < 2\n  @inv2 2 < 3\nevents"
    )


@pytest.mark.parametrize(
    ("variables", "invariants", "events", "code", "title"),
    [
        (
            "count",
            ["count ∈ ℕ"],
            "event e then @a count ≔ cuont + 1 end",
            "unknown-identifier",
            "Change the name to count",
        ),
        (
            "count",
            ["count ∈ ℕ"],
            "event e where @g k ∈ ℕ then @a count ≔ k end",
            "unknown-identifier",
            "Declare k in e",
        ),
        ("count", ["count ∈ ℕ", "z ∈ BOOL"], "", "unknown-identifier", "Declare z in m"),
        (
            "count",
            ["count ∈ ℕ"],
            "event e then @a z ≔ {count} end",
            "unknown-identifier",
            "Declare z in m and add invariant z ⊆ ℤ to m",
        ),
        ("count z", ["count ∈ ℕ"], "event e then @a z ≔ TRUE end", "untyped", "Add invariant z ∈ BOOL to m"),
        ("count", ["count ∈ ℕ"], "event e any k then @a count ≔ k ∗ k end", "untyped", "Add guard k ∈ ℤ to e"),
        (
            "count y z",
            ["count ∈ ℕ", "y ∈ 1‥9", "z ∈ 1‥3 → BOOL"],
            "",
            "uninitialised",
            "Add action y ≔ 1 to INITIALISATION and add action z ≔ 1‥3 × {FALSE} to INITIALISATION",
        ),
    ],
)
def test_static_problems_are_cured(variables, invariants, events, code, title):
    model = eventb(machine(variables, invariants, "count ≔ 0", events))
    cure = model.static_fixes(code)[0]
    assert (cure.proposal.title, cure.is_automatic) == (title, code != "uninitialised")
    assert code not in [problem.code for problem in model.after(cure).analysis.problems]
    assert model.after(cure).errors == []


def test_a_name_that_is_only_read_is_not_declared_unasked():
    model = eventb(machine("count", ["count ∈ ℤ"], "count ≔ 0", "event e then @a count ≔ step end"))
    (cure,) = model.static_fixes("unknown-identifier")
    assert (cure.proposal.title, cure.is_automatic) == ("Declare step in e and add guard step ∈ ℤ to e", False)


def test_a_name_that_could_be_either_of_two_is_the_author_s_choice():
    model = eventb(
        machine("level1 level2", ["level1 ∈ ℤ ∧ level2 ∈ ℤ"], "level1, level2 ≔ 0, 0", "event e where @g level > 0 end")
    )
    static_fixes = model.static_fixes("unknown-identifier")
    assert {"Change the name to level1", "Change the name to level2"} <= set(titles(static_fixes))
    assert not any(cure.is_automatic for cure in static_fixes)
