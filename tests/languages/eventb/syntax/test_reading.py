import random

import pytest

from tests.models import BROKEN_BRIDGE, EXAMPLES, analyse, errors, goals

CAMILLE = """context c constants k axioms @a k ∈ ℕ1 end
machine m sees c variables n invariants @i n ∈ 0‥k variant n
events event INITIALISATION then @x n ≔ k end
convergent event down any d where @g d ∈ 1‥n then @x n ≔ n − d end end"""
CAMILLEX = """context c constants k axioms @a: k ∈ ℕ1 end
machine m sees c variables n invariants "a comment" @i: n ∈ 0‥k variant n
event INITIALISATION begin @x: n ≔ k end
convergent event down any d when @g: d ∈ 1‥n then @x: n ≔ n − d end end"""
ROSSI = """CONTEXT c CONSTANTS k AXIOMS @a k : NAT1 END
MACHINE m SEES c VARIABLES n INVARIANTS @i n : 0..k VARIANT n
EVENTS EVENT INITIALISATION THEN n := k END
EVENT down STATUS convergent ANY d WHERE @g d : 1..n THEN n := n - d END END"""
RODIN = {
    "c.buc": """<?xml version="1.0" encoding="UTF-8"?>
<X.contextFile version="3"><X.constant name="1" X.identifier="k"/>
<X.axiom name="2" X.label="a" X.predicate="k ∈ ℕ1"/></X.contextFile>""",
    "m.bum": """<X.machineFile version="5"><X.seesContext name="1" X.target="c"/><X.variable name="2" X.identifier="n"/>
<X.invariant name="3" X.label="i" X.predicate="n ∈&#10;0‥k"/><X.variant name="4" X.expression="n"/>
<X.event name="5" X.label="INITIALISATION" X.convergence="0" X.extended="false">
<X.action name="1" X.label="x" X.assignment="n ≔ k"/></X.event>
<X.event name="6" X.label="down" X.convergence="1" X.extended="false"><X.parameter name="1" X.identifier="d"/>
<X.guard name="2" X.label="g" X.predicate="d ∈ 1‥n"/><X.action name="3" X.label="x" X.assignment="n ≔ n − d"/>
</X.event></X.machineFile>""",
}
RODIN = {path: text.replace("X.", "org.eventb.core.") for path, text in RODIN.items()}


@pytest.mark.parametrize("files", [CAMILLE, CAMILLEX, ROSSI, RODIN, CAMILLE.replace("\n", "\r\n")])
def test_every_format_gives_the_same_obligations(files):
    expected = {"INITIALISATION/i/INV": "k ∈ 0‥k", "down/i/INV": "n − d ∈ 0‥k"}
    assert goals(files) == expected | {"down/VAR": "n − d < n", "down/NAT": "n ∈ ℕ"}


def test_keywords_can_be_names():
    text = "machine m variables status invariants @i status ∈ ℕ events event INITIALISATION then @a status ≔ 0 end end"
    assert goals(text) == {"INITIALISATION/i/INV": "0 ∈ ℕ"}


def test_a_syntax_error_leaves_the_rest_checked():
    text = BROKEN_BRIDGE.replace("n ∈ ℕ", "n ∈ ℕ ∧ n >")
    assert errors(text)[0] == ("syntax", ">", "expected an expression after '>'")
    assert "ML_out/inv2/INV" in {check.name for check in analyse(text).checks}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ("package(load_event_b_project([],[],[],_)).", "ProB export"),
        ("machine m includes other as o\nend", "inclusion"),
        ("context c\nrecord R field a: ℕ end\nend", "records"),
        ({"t.buc": '<org.eventb.theory.core.theoryRoot version="1"/>'}, "Theory plug-in"),
        ({"m.bum": '<org.eventb.core.machineFile version="9"/>'}, "version 9"),
        ({"m.bum": "<org.eventb.core.machineFile><a></org.eventb.core.machineFile>"}, "XML"),
        ("machine m /* never closed", "'*/'"),
    ],
)
def test_unsupported_input_names_its_cause(files, cause):
    assert any(cause in message for _, _, message in errors(files)), errors(files)


def test_an_error_in_xml_is_located_past_escapes():
    files = RODIN | {"m.bum": RODIN["m.bum"].replace("0‥k", "0‥ghost")}
    assert errors(files)[0][:2] == ("unknown-identifier", "ghost")


def mutated(text, chance):
    for _ in range(chance.randint(1, 3)):
        at, other = chance.randrange(len(text) + 1), chance.randrange(len(text) + 1)
        piece = chance.choice(["", text[other : other + 12], " end ", " event ", "@", "(", "/*", "\n", '"', " ∀"])
        text = text[:at] + piece + text[at + chance.choice([0, 1, 5, 30]) :]
    return text


@pytest.mark.parametrize("seed", range(4))
def test_damaged_files_get_located_problems_in_plain_words(seed):
    chance = random.Random(seed)
    samples = [{"m.eventb": text} for text in (CAMILLE, CAMILLEX, ROSSI)]
    samples += [RODIN, {"m.eventb": (EXAMPLES / "bridge/bridge.eventb").read_text("utf-8")}]
    for _ in range(120):
        files = dict(chance.choice(samples))
        path = chance.choice(sorted(files))
        files[path] = mutated(files[path], chance)
        analysis = analyse(files)
        for item in (*analysis.problems, *analysis.checks, *analysis.check_groups):
            assert 0 <= item.location.span.start <= item.location.span.end <= len(files[item.location.path]), files
        assert all(sanity_check.task.key for sanity_check in analysis.sanity_checks)
        assert not any(word in p.message for p in analysis.problems for word in ("$END", "K_", "RPAR", "Token")), files
