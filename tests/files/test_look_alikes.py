"""What a PDF puts in the place of a character is named, and mended by a fix."""

import time
from contextlib import closing

import pytest

from obligato.core.project import Project
from obligato.core.source import Source
from obligato.core.tasks import Budget
from obligato.languages.eventb.syntax.formula.lexicon import ALPHABET as EVENT_B
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.registry import language_of
from obligato.repair.proposers.search import find_static_fixes
from tests.files.samples import as_json
from tests.fuzzing.session import PATIENCE_SECONDS, Session, range_of
from tests.languages.eventb.rodin.projects import context_file, element
from tests.models import machine, theorem

# Each «pasted|meant» is a look-alike. Those in comments, labels and strings stay.
MODELS = {
    "m.eventb": machine("n", ["n ∈ 0«…|‥»3"], "n ≔ 0", "event e where @g–1 n «≧|≥» 1 // a – b\n").replace(
        "\n\nend", "\nthen @a n :∣ n«’|'» = n «–|−» 1 ∧ «ﬁ|fi»nite({n}) ∧ n «≦|≤» 3 end\nend"
    ),
    "c.buc": context_file(
        element("axiom", "–", label="a–1", predicate="2 «–|−» 1 «≦|≤» 1", theorem="true", comment="–")
    ),
    "m.ucl": "module main { var n : integer; // a – b\ninit { n = 0; }\n"
    "next { n«’|'» = n «–|-» 1; }\nde«ﬁ|fi»ne low() : boolean = n «≦|<=» 0;\n"
    "invariant i : n «≠|!=» 1 «⇒|==>» low();\n}",
    "m.csp": "var n = 3; /* a – b */\nP() = [n «≧|>=» 1] down { n = n «–|-» 1; } «→|->» P();\n"
    '#de«ﬁ|fi»ne low n «≦|<=» 3«\u200b|»;\n#assert P() |= [] (low || «“|"»down«”|"»);',
}


def versions(template):
    pieces = [
        piece.split("|") if index % 2 else [piece] for index, piece in enumerate(template.replace("»", "«").split("«"))
    ]
    return ["".join(piece[side] for piece in pieces) for side in (0, -1)]


@pytest.mark.parametrize("name", MODELS)
def test_fix_mends_them_all_at_once(tmp_path, name):
    pasted, meant = versions(MODELS[name])
    (path := tmp_path / name).write_text(pasted, "utf-8")
    code, result = as_json("check", path)
    errors = [d["message"] for d in result["diagnostics"] if d["code"] == "syntax"]
    assert code == 2
    assert errors and all("did you mean" in message for message in errors)
    code, result = as_json("fix", "--write", path)
    assert (code, path.read_text("utf-8"), len(result["fixes"])) == (0, meant, 1)


def test_the_editor_offers_the_same_fix(tmp_path):
    with closing(Session(seconds=10)) as session:
        for name, template in MODELS.items():
            pasted, meant = versions(template)
            session.open(uri := (tmp_path / name[2:] / name).as_uri(), pasted)
            source, edits, deadline = Source("", pasted), [], time.monotonic() + PATIENCE_SECONDS
            request = {
                "textDocument": {"uri": uri},
                "range": range_of(source, source.whole),
                "context": {"diagnostics": []},
            }
            while not edits and time.monotonic() < deadline:
                time.sleep(0.1)
                actions = [a for a in session.ask("textDocument/codeAction", request) if "look-alike" in a["title"]]
                edits = actions[0]["edit"]["documentChanges"][0]["edits"] if actions else []
            lines = pasted.split("\n")
            for edit in reversed(edits):
                (row, start), (_, end) = (
                    (at["line"], at["character"]) for at in map(edit["range"].get, ("start", "end"))
                )
                lines[row] = lines[row][:start] + edit["newText"] + lines[row][end:]
            assert "\n".join(lines) == meant


def cured(name, text):
    language, project = language_of(name), Project({name: Source(name, text)}, (name,))
    problems = language.analyse(project).problems
    problem = next(problem for problem in problems if language.alphabet().explains(problem, project.sources[name]))
    (fix,) = find_static_fixes(language, project, {}, problem, Budget(10, float("inf"))).fixes
    return project.edited(fix.proposal.edits).sources[name].text, fix


def test_no_look_alike_of_an_operator_goes_unnamed():
    operators = {character: meant for character, meant in EVENT_B.meant.items() if meant in lexicon().terminals}
    found = {character: cured("c.eventb", theorem(f"1 {character} 2"))[0] for character in operators}
    assert found == {character: theorem(f"1 {meant} 2") for character, meant in operators.items()}


def test_typographic_quotes_around_a_comment_are_mended_and_its_text_is_left():
    assert cured("c.eventb", "context c “it’s – so”\nend")[0] == 'context c "it’s – so"\nend'


def test_a_fix_in_xml_is_escaped():
    text = context_file(element("axiom", "a", label="a", predicate="r ⊕ r = r"))
    assert cured("c.buc", text.replace("⊕", "&#8853;"))[0] == text.replace("⊕", "&lt;+")


def test_a_fix_is_offered_though_it_uncovers_an_error():
    assert cured("c.eventb", theorem("1 – TRUE = 0"))[1].caveats == ("it uncovers 1 error",)


def test_what_may_change_the_grouping_is_left_to_the_author():
    text = "module main { var a : boolean; invariant i : 1 ≦ 2; invariant j : a ∧ a ∨ a; }"
    text, fix = cured("m.ucl", text)
    assert (fix.is_automatic, "a ∧ a ∨ a" in text) == (True, True)
    text, fix = cured("m.ucl", text)
    assert (fix.is_automatic, "a && a || a" in text) == (False, True)
