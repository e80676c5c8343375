"""A reader takes account of all that a file holds, or says where it cannot."""

import random
from dataclasses import replace

import pytest

from obligato.core.memo import Cache
from obligato.core.problems import Severity
from obligato.core.source import Source
from obligato.languages.eventb.language import EventB
from obligato.languages.eventb.semantics.linker import formulas_of
from obligato.languages.eventb.syntax.comments import separate_comments
from obligato.languages.eventb.syntax.keywords import terminal_of
from obligato.languages.eventb.syntax.reader import read_file
from tests.languages.eventb.rodin.projects import CORE, document, element, event
from tests.languages.eventb.syntax.test_reading import CAMILLE, CAMILLEX, ROSSI, mutated
from tests.models import analyse, errors, goals, machine, project_of
from tests.runs import Checked

TANK = machine("level", ["level ∈ ℕ", "level ≤ 9"], "level ≔ 0", "event fill when @g level < 9 then @a level ≔ 9 end")


def warnings(files):
    return [problem.message for problem in analyse(files).problems if problem.severity is Severity.WARNING]


@pytest.mark.parametrize(
    ("old", "new", "marked", "message"),
    [
        ("ℕ\n  @inv2 level ≤ 9", "ℕ /* litres\n  @inv2 level ≤ 9 /* full */", "/*", "not to be closed"),
        ("@g level < 9", "/* first @g level < 9 /* second */", "/*", "not to be closed"),
        ("ℕ\n  @inv2 level ≤ 9", 'ℕ "litres\n  @inv2 level ≤ 9 // 9"', '"', "close this comment"),
        ("@inv2 level ≤ 9", "@inv2¬ level > 9", "@inv2¬", "part of a formula"),
        ("@inv2 level ≤ 9", "@inv2:level>0⇒ level ≤ 9", "@inv2:level>0⇒", "part of a formula"),
        ("@inv2 level ≤ 9", "@inv2:9 − level ≥ 0", "@inv2:9", "part of a formula"),
        ("@g level < 9", "theorem @t level ≥ 0\n level < 9", "level < 9", "joins this to the theorem t"),
        ("level ≔ 9 end", "level ≔ 9 when @h level > 5 end", "when", "already has a list of guards"),
        ("level ≔ 9 end", "level ≔ 9 then skip end", "then", "already has a list of actions"),
        ("event fill", "convergent event fill status ordinary", "status", "already has a status"),
        ("events", "end @inv3 level < 5 events", "@inv3", "expected 'context' or 'machine'"),
    ],
)
def test_a_slip_that_would_hide_part_of_a_text_is_an_error(old, new, marked, message):
    assert old in TANK
    reported = errors(TANK.replace(old, new))
    assert any(text == marked and message in said for _, text, said in reported), reported


def test_a_colon_label_does_not_take_the_formula_before_a_forgotten_at_sign():
    text = "context c constants k axioms @a: k ∈ ℕ @b: k > 0 @c: k < 9 theorem @t k < 5 u: k ≠ 9 end"
    assert errors(text)[0][1] == "@t k < 5 u:"


def test_the_second_line_of_a_theorem_is_not_assumed():
    text = "context c constants k axioms @a k ∈ ℕ\ntheorem @t k ≥ 0\n k < 5\nend"
    assert [marked for _, marked, _ in errors(text)] == ["k < 5"]
    assert errors(text.replace(" k < 5", "axioms k < 5")) == []


def test_a_comment_opening_among_prose_is_only_a_warning():
    text = TANK.replace("events", "/* Filled\n/* at once. */ events")
    assert (errors(text), len(warnings(text))) == ([], 1)
    assert warnings(TANK.replace("events", "/*/ A banner /*/ events")) == []


def test_any_label_can_be_written_in_backticks():
    assert "fill/a ∧/INV" in goals(TANK.replace("@inv2", "@`a ∧`"))


def test_what_a_stray_end_cuts_off_an_abstract_machine_is_not_passed_over():
    abstract = "machine a variables n invariants @i n ∈ ℕ event INITIALISATION then @a n ≔ 0 end end @j n < 0 end"
    concrete = "machine b refines a variables n event INITIALISATION extends INITIALISATION end end"
    assert Checked({"a.eventb": abstract, "b.eventb": concrete}, ["b.eventb"]).exit_code == 2


@pytest.mark.parametrize("text", [CAMILLE, CAMILLEX, ROSSI])
def test_a_text_with_no_error_has_each_word_in_a_name_a_formula_or_a_keyword(text):
    chance, accepted = random.Random(0), 0
    for _ in range(1500):
        source = Source("m.eventb", mutated(text, chance))
        file = read_file(source, Cache())
        if any(problem.is_error for problem in file.problems):
            continue
        accepted += 1
        rest = list(separate_comments(source).code)
        for part in file.components:
            names = [part.name, *part.contexts, *part.refines, *part.sets, *part.identifiers]
            names += [name for one in part.events for name in (one.name, *one.refines, *one.parameters)]
            spans = [name.location.span for name in names] + [one.extent.span for one, _ in formulas_of(part)]
            for start, end in spans:
                rest[start:end] = " " * (end - start)
        assert all(map(terminal_of, "".join(rest).replace(",", " ").split())), source.text
    assert accepted > 100


def rodin_machine(*extra, version="5", in_event="", root="", **event_attributes):
    start = event("e0", "INITIALISATION", element("action", "a", label="a", assignment="n ≔ 0"))
    parts = [element("variable", "v", identifier="n"), element("invariant", "i", label="i", predicate="n ∈ ℕ"), start]
    step = event("e1", "step", in_event, **event_attributes)
    return {"m.bum": document("machineFile", *parts, step, *extra, attributes=f' version="{version}" {root}')}


FALSE = {"label": "t", "predicate": "n < 0"}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (rodin_machine(element("theorem", "t", **FALSE), version="4"), "theorem cannot be read in format version 4"),
        (rodin_machine(version="2", inherited="true"), "inherited event cannot be read in format version 2"),
        (rodin_machine(version="1", in_event=element("variable", "p", identifier="p")), "format version 1"),
        (rodin_machine(element("invariant", "j", label="j", predicate="id({n}) ≠ ∅"), version="3"), "'id' cannot"),
        (rodin_machine(version="5.1"), "a number as the format version"),
        (rodin_machine(element("theorem", "t", **FALSE)), "cannot be inside this machineFile"),
        (rodin_machine(element("axiom", "t", **FALSE)), "cannot be inside this machineFile"),
        (rodin_machine(element("Invariant", "t", **FALSE)), "cannot be inside this machineFile"),
        (rodin_machine('<invariant label="t" predicate="n = 1"/>'), "cannot be inside this machineFile"),
        (rodin_machine(in_event=element("invariant", "t", **FALSE)), "cannot be inside this event"),
        (rodin_machine(element("variable", "w", element("invariant", "t", **FALSE), identifier="w")), "no element"),
        (rodin_machine(in_event=element("guard", "g", theorem="TRUE", **FALSE)), "expected 'true' or 'false'"),
        (rodin_machine(in_event=element("guard", "g", plugin='theorem="true"', **FALSE)), "not an attribute"),
        (rodin_machine(in_event=element("guard", "g", Theorem="true", **FALSE)), "not an attribute"),
        (rodin_machine(extended="yes"), "expected 'true' or 'false'"),
        (rodin_machine(inherited="true"), "not an attribute"),
        (rodin_machine(convergence="convergent"), "0, 1 or 2"),
        (rodin_machine("n = 1"), "keeps all text in attributes"),
        (rodin_machine("<![CDATA[n = 1]]>"), "keeps all text in attributes"),
        (rodin_machine('<org.eventb.moduleUsage name="u"/>'), "belongs to a plug-in"),
        (rodin_machine('<ac.soton.inclusion name="u"/>', generated="false"), "inclusion"),
        (rodin_machine(plugin='ch.ethz.eventb.qualprob.probabilistic="true"'), "probabilistic"),
    ],
)
def test_xml_that_would_be_misread_is_an_error(files, message):
    assert any(message in said for _, _, said in errors(files)), errors(files)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (rodin_machine(plugin='org.example.urgent="true"'), "the attribute 'org.example.urgent'"),
        (rodin_machine(root=f'{CORE}configuration="{CORE}fwd;org.example.time"'), "'org.example.time'"),
        (rodin_machine('<ac.soton.statemachine name="u"/>', generated="true"), "has generated"),
    ],
)
def test_a_plug_in_that_may_add_to_a_model_is_named(files, message):
    assert errors(files) == []
    assert [message in said for said in warnings(files)] == [True]


def test_a_theory_beside_a_model_that_does_not_use_it_is_named():
    project = replace(project_of(rodin_machine()), companions=("Seq.tuf",))
    assert "theories are not checked" in EventB().analyse(project).problems[0].message


@pytest.mark.parametrize(
    "files",
    [
        rodin_machine(version="4"),
        rodin_machine(version="2", inherited="false"),
        rodin_machine('<org.eventb.emf.annotation name="u"/>', plugin='de.prob.units.unitPragmaAttribute="m"'),
    ],
)
def test_xml_whose_meaning_is_certain_is_read_quietly(files):
    assert (analyse(files).problems, list(goals(files))) == ([], ["INITIALISATION/i/INV"])
