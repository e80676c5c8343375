"""CamilleX's short keywords and typed declarations mean what their long forms do, in every feature."""

import pytest

from obligato.core.edits import apply_edits
from obligato.core.source import Location, Source, Span
from obligato.ide.references import ReferenceIndex
from obligato.languages.eventb.language import EventB
from obligato.languages.eventb.repair.functions import AddAxiom, AddInvariant, Declare, UpdateAction
from obligato.languages.eventb.rodin.disk_exchange import export_texts, import_projects
from tests.models import analyse, errors, project_of

BASE = "context base\nset BOX\nend\n"
LIMITS = """context limits
ext base
cst most : ℕ1 = 4
constant spare : BOX
axm @even: most mod 2 = 0
thm @small: most < 9
end
"""
RACK = """machine rack
sees limits
var load : 0‥most = 0  // how full it is
variable used : ℙ(BOX) = ∅
inv @top: load ≤ 4

  // obligato: fill/load-typeof/INV budget 30
  event fill
  when
    @room: load < most
  then
    @more: load ≔ load + 1
  end
end
"""
SHORT = {"base.bucx": BASE, "limits.bucx": LIMITS, "rack.bumx": RACK}
LONG = """context base sets BOX end
context limits extends base constants most spare
axioms @most-typeof most ∈ ℕ1 @most-def most = 4 @spare-typeof spare ∈ BOX
@even most mod 2 = 0 theorem @small most < 9 end
machine rack sees limits variables load used
invariants @load-typeof load ∈ 0‥most @used-typeof used ∈ ℙ(BOX) @top load ≤ 4
event INITIALISATION then @load-init load ≔ 0 @used-init used ≔ ∅ end
event fill where @room load < most then @more load ≔ load + 1 end end
"""


def sequents(files):
    analysis = analyse(files)
    assert analysis.problems == []
    return {(check.component, check.name): check.sequent.key for check in analysis.checks}


def with_rack(old, new):
    assert old in RACK
    return SHORT | {"rack.bumx": RACK.replace(old, new)}


@pytest.mark.parametrize(
    "files",
    [
        SHORT,
        with_rack("load : 0‥most = 0", "load:0..most=0"),
        with_rack("load : 0‥most = 0", "load\n  ∈ 0‥most /* = 1 */\n  = 0"),
        with_rack("  // how full it is\nvariable", " var"),
        with_rack("  event fill", "event INITIALISATION end event fill"),
        with_rack("variable used : ℙ(BOX) = ∅\ninv @top", "variable used : ℙ(BOX) = ∅\ninvs\n@top"),
        {"all.eventb": BASE + LIMITS + RACK},
    ],
)
def test_the_short_forms_give_the_obligations_of_the_long_ones(files):
    assert sequents(files) == sequents(LONG)


def test_short_keywords_start_lists():
    text = "machine m vars a b\ninvs @i: a ∈ ℕ\nthm @t: a ≥ 0 var c @j: b = c event INITIALISATION end"
    (machine,) = analyse({"m.bumx": text.replace("@j:", "inv @j:")}).linker.file_at("m.bumx").components
    assert [name.text for name in machine.identifiers] == ["a", "b", "c"]
    assert [(fact.label.text, fact.theorem) for fact in machine.facts] == [("i", False), ("t", True), ("j", False)]


def test_in_other_dialects_the_short_keywords_are_names():
    names = "a ext cst var vars inv thm"
    typing = " ".join(f"@{name} {name} ∈ ℕ" for name in names.split())
    assert errors(f"context c constants {names} axioms {typing}\nvar > ext end") == []
    assert errors(f"machine m variables\n{names} invariants {typing} variant var end") == []


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [("0‥most = 0", "0‥mots = 0", "mots"), ("most = 0", "most = TRUE", "TRUE"), ("0‥most = 0", "0‥most = 1 +", "+")],
)
def test_an_error_in_a_declaration_is_shown_where_it_is(old, new, marked):
    assert errors(with_rack(old, new))[0][1] == marked


def test_a_variable_with_two_initial_values_is_an_error():
    files = with_rack("  event fill", "event INITIALISATION begin @a: load ≔ 1 end event fill")
    assert [code for code, _, _ in errors(files)] == ["double-assignment"]


def test_formatting_and_respelling_keep_the_signs_of_a_declaration():
    untidy = RACK.replace("var load : 0‥most = 0", "  var   load:0 ‥ most=0").replace("\ninv", " inv")
    assert EventB().formatted(Source("rack.bumx", untidy)).text == RACK
    plain = EventB().respelt(project_of(SHORT), "rack.bumx", False)
    assert "var load : 0..most = 0" in plain.text
    assert "used : POW(BOX) = {}" in plain.text
    assert not EventB().prefers_unicode(plain, 0)
    assert EventB().respelt(project_of(SHORT | {"rack.bumx": plain.text}), "rack.bumx", True).text == RACK


@pytest.mark.parametrize(("path", "old"), [("rack.bumx", "load"), ("limits.bucx", "most")])
def test_a_rename_follows_a_declaration_into_its_type_and_its_hints(path, old):
    project, start = project_of(SHORT), SHORT[path].index(old)
    edits = ReferenceIndex(EventB(), [project]).renaming(Location(path, Span(start, start + len(old))), old, "level")
    renamed = {path: source.text for path, source in project.edited(edits).sources.items()}
    assert renamed == {path: text.replace(old, "level") for path, text in SHORT.items()}


def test_each_name_has_one_reference_and_a_type_offers_the_constants():
    names = EventB().names(analyse(SHORT))
    spans = [use.span for use in names.uses("rack.bumx", Span(0, len(RACK)))]
    spans += [lexeme.span for lexeme in names.lexemes("rack.bumx", Span(0, len(RACK)))]
    assert len(spans) == len(set(spans))
    assert "most" in names.completion_context("rack.bumx", RACK.index("most")).visible


@pytest.mark.parametrize(
    ("call", "written"),
    [
        (AddInvariant(machine="rack", predicates=("load ≥ 0",)), "inv @top: load ≤ 4\ninvariant @inv1: load ≥ 0\n"),
        (AddAxiom(context="limits", predicate="most > 1", before="spare-typeof"), "axiom @axm1: most > 1\nconstant"),
        (Declare(component="rack", name="extra"), "= ∅\nvariable extra\n"),
        (
            UpdateAction(machine="rack", event="INITIALISATION", label="load-init", assignment="load ≔ 2"),
            "most = 2  //",
        ),
    ],
)
def test_a_fix_writes_what_camillex_reads(call, written):
    model = EventB().repairable(project_of(SHORT))
    edits = list(call.edits(model))
    assert written in apply_edits(model.project.sources[edits[0].location.path], edits).text


def test_declarations_are_exported_and_survive_an_import(tmp_path):
    text, rodin = tmp_path / "text", tmp_path / "rodin"
    text.mkdir()
    for name, content in SHORT.items():
        (text / name).write_text(content, "utf-8")
    assert export_texts([str(text)], str(rodin), False).plan.errors == []
    assert sequents({path.name: path.read_text("utf-8") for path in rodin.glob("*.bu?")}) == sequents(LONG)
    machine = rodin / "rack.bum"
    for old, new, kept in (("load + 1", "load + 2", "var load : 0‥most = 0"), ("load ≔ 0", "load ≔ 1", "load ≔ 1")):
        machine.write_text(machine.read_text("utf-8").replace(old, new), "utf-8")
        (outcome,) = import_projects(str(rodin), str(text), False)
        assert outcome.plan.errors == []
        for part in (new, kept, "how full it is"):
            assert part in (text / "rack.bumx").read_text("utf-8")
