import json
import shutil

import pytest

from obligato.core.edits import Edit
from obligato.core.source import Location, Span
from obligato.core.tasks import Budget
from obligato.languages.eventb.language import EventB
from obligato.repair.gate.admission import Gate
from obligato.repair.gate.check_runner import Rejected
from obligato.repair.protocol import Proposal
from tests.cli.test_commands import as_json
from tests.languages.eventb.rodin.projects import (
    CORE,
    RECORD,
    Pair,
    analysed,
    context_file,
    document,
    edit,
    element,
    saved,
    text_of,
)

# Fermat's theorem for cubes: true, and beyond the solvers.
CUBES = "a∗a∗a + b∗b∗b ≠ c∗c∗c"
AXIOMS = ["a ∈ ℕ1 ∧ b ∈ ℕ1 ∧ c ∈ ℕ1", "a ≤ b"]
HANDLE = f"/p/cubes.bpo|{CORE}poFile#cubes|{CORE}poPredicateSet#"
FILES = {
    "cubes.buc": context_file(
        *(element("constant", name, identifier=name) for name in "abc"),
        *(element("axiom", f"x{n}", label=f"axm{n}", predicate=axiom) for n, axiom in enumerate(AXIOMS, 1)),
        element("axiom", "t", label="fermat", predicate=CUBES, theorem="true"),
    ),
    "cubes.bpo": document(
        "poFile",
        element(
            "poPredicateSet",
            "ABS/HYP",
            *(element("poIdentifier", name, type="ℤ") for name in "abc"),
            element("poPredicate", "PRD0", predicate="a∈ℕ1∧b∈ℕ1∧c∈ℕ1"),
            poStamp=0,
        ),
        element(
            "poSequent",
            "fermat/THM",
            element(
                "poPredicateSet",
                "SEQHYP",
                element("poPredicate", "PRD1", predicate="a≤b"),
                parentSet=HANDLE + r"ABS\/HYP",
            ),
            element("poPredicate", "SEQHYQ", predicate="a∗a∗a+b∗b∗b≠c∗c∗c"),
            poStamp=3,
        ),
    ),
    "cubes.bps": document("psFile", element("psStatus", "fermat/THM", confidence=1000, poStamp=3, psManual="true")),
}


def is_imported(path):
    (check,) = [check for check in analysed(path).checks if check.kind == "THM"]
    return bool(check.imported)


def statuses(path):
    code, result = as_json("check", path, "--timeout", "0.5", "--jobs", "1")
    return code, [check["status"] for check in result["checks"]]


def test_the_proofs_of_a_generated_file_count_for_its_camillex_source_while_the_sequent_is_the_same(tmp_path):
    source = f"context cubes constants a b c axioms @axm1: {AXIOMS[0]} @axm2: {AXIOMS[1]} theorem @fermat: {CUBES} end"
    saved(tmp_path, FILES | {"cubes.bucx": source})
    assert is_imported(tmp_path)
    assert is_imported(tmp_path / "cubes.bucx")
    edit(tmp_path / "cubes.bucx", "a ≤ b", "a ≥ b")
    assert not is_imported(tmp_path)


def test_what_only_rodin_has_proved_is_imported_until_the_sequent_changes(tmp_path):
    pair = Pair(tmp_path, FILES)
    assert statuses(pair.rodin) == (0, ["imported"])
    shutil.rmtree(pair.rodin)
    assert statuses(pair.text) == (0, ["imported"])
    edit(pair.text / "cubes.eventb", "a ≤ b", "b ≤ a")
    assert statuses(pair.text) == (1, ["unknown"])


@pytest.mark.parametrize(("goal", "expected"), [("a ≤ b + c", (0, ["proved"])), ("a = b", (1, ["refuted"]))])
def test_our_own_verdict_comes_first(tmp_path, goal, expected):
    project = saved(tmp_path, FILES)
    edit(project / "cubes.buc", CUBES, goal)
    edit(project / "cubes.bpo", CUBES.replace(" ", ""), goal)
    assert is_imported(project)
    code, result = as_json("check", project, "--jobs", "1")
    assert (code, [check["status"] for check in result["checks"]]) == expected


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("cubes.bps", '"1000"', '"500"'),
        ("cubes.bps", '"1000"', '"0"'),
        ("cubes.bps", "psManual", "psBroken"),
        ("cubes.bps", 'poStamp="3"', 'poStamp="2"'),
        ("cubes.bps", f'{CORE}poStamp="3"', ""),
        ("cubes.bps", "fermat", "other"),
        ("cubes.bps", f"</{CORE}psFile>", ""),
        ("cubes.bpo", "≠", "="),
        ("cubes.bpo", "a≤b", "a&lt;b"),
        ("cubes.bpo", "a∈ℕ1∧", "a=0∧"),
        ("cubes.bpo", "a≤b", "a ⊕ b"),
        ("cubes.bpo", 'poPredicate name="PRD1"', 'poOther name="PRD1"'),
        ("cubes.bpo", 'name="ABS/HYP"', 'name="LOST"'),
        ("cubes.bpo", 'name="ABS/HYP"', f'name="ABS/HYP" {CORE}parentSet="{HANDLE}ABS/HYP"'),
        ("cubes.bpo", f'"a" {CORE}type="ℤ"', f'"a" {CORE}type="S"'),
        ("cubes.buc", "a ≤ b", "a ≤ b + 1"),
        ("cubes.buc", "≠ c∗c∗c", "≠ c∗c"),
    ],
)
def test_nothing_less_than_a_proof_of_this_sequent_counts(tmp_path, name, old, new):
    edit(saved(tmp_path / "rodin", FILES) / name, old, new)
    pair = Pair(tmp_path, {})
    assert (is_imported(pair.rodin), is_imported(pair.text)) == (False, False)


def test_a_sequent_that_differs_only_in_a_type_is_another(tmp_path):
    goal, typing = "∀y·y = x", element("poIdentifier", "x", type="ℤ")
    sequent = element("poPredicateSet", "SEQHYP", typing), element("poPredicate", "G", predicate="∀z⦂ℤ·z=x")
    axioms = (
        element("axiom", "a", label="a", predicate="x ∈ ℤ"),
        element("axiom", "t", label="fermat", predicate=goal, theorem="true"),
    )
    files = {
        "cubes.buc": context_file(element("constant", "x", identifier="x"), *axioms),
        "cubes.bpo": document("poFile", element("poSequent", "fermat/THM", *sequent, poStamp=3)),
    }
    assert is_imported(saved(tmp_path, FILES | files))
    edit(tmp_path / "cubes.buc", "x ∈ ℤ", "x ∈ BOOL")
    assert not is_imported(tmp_path)


def test_layout_labels_and_further_hypotheses_keep_a_proof(tmp_path):
    text = Pair(tmp_path, FILES).text
    edit(text / "cubes.eventb", "@axm2 a ≤ b", "@more c > 1  @order a <= b  // why")
    assert is_imported(text / "cubes.eventb")


def test_the_record_follows_rodin_when_rodin_says_something(tmp_path):
    pair = Pair(tmp_path, FILES)
    (pair.rodin / "cubes.bps").unlink()
    pair.bring_in()
    pair.send_out()
    assert is_imported(pair.text)
    edit(saved(pair.rodin, FILES) / "cubes.bps", "psManual", "psBroken")
    pair.bring_in()
    assert not is_imported(pair.text)


@pytest.mark.parametrize("damage", ["a lost hypothesis", "newer", "binary"])
def test_a_record_that_cannot_be_trusted_imports_nothing_and_says_so(tmp_path, damage):
    text = Pair(tmp_path, FILES).text
    record = json.loads(text_of(text / RECORD))
    if damage == "newer":
        record["version"] = 2
    else:
        record["components"]["cubes"]["proved"]["fermat/THM"]["predicates"] = []
    saved(text, {RECORD: b"\xff\0" if damage == "binary" else json.dumps(record)})
    assert not is_imported(text)
    assert [(problem.code, problem.is_error) for problem in analysed(text).problems] == [("rodin-record", False)]


def test_files_of_proofs_are_never_taken_for_models(tmp_path):
    pair = Pair(tmp_path, FILES)
    for folder in (pair.rodin, pair.text):
        project = analysed(folder).project
        assert len(project.sources) > 1
        assert EventB().with_dependents(project, project.given).given == project.given


def gate_for(path):
    return Gate(EventB(), analysed(path).project, {}, Budget(0.5, float("inf")))


def rewriting(path, *changes):
    spans = ((Span(start := text_of(path).index(old), start + len(old)), new) for old, new in changes)
    return Proposal("Rewrite", (), tuple(Edit(Location(str(path), span), new) for span, new in spans))


def test_the_gate_refuses_a_fix_that_costs_an_imported_proof(tmp_path):
    path = Pair(tmp_path, FILES).text / "cubes.eventb"
    with pytest.raises(Rejected, match="fermat/THM of cubes loses its imported proof"):
        gate_for(path).admit(rewriting(path, ("a ≤ b", "b ≥ a")), None)
    edit(path, "\nend", "\n  @typo ghost > 0\nend")
    (problem,) = (gate := gate_for(path)).before.problems
    with pytest.raises(Rejected, match="loses its imported proof"):
        gate.admit_static_fix(rewriting(path, ("a ≤ b", "b ≥ a"), ("ghost", "a")), problem)


def test_the_gate_admits_a_fix_that_keeps_the_proof_or_needs_it_no_more(tmp_path):
    path = Pair(tmp_path, FILES).text / "cubes.eventb"
    for axioms in ("a ≤ b  @more c > 1", "a = 1 ∧ b = 1 ∧ c = 1"):
        assert gate_for(path).admit(rewriting(path, ("a ≤ b", axioms)), None).replayed == 1
