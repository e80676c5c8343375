import json

from tests.languages.uclid.models import main
from tests.llm.scripted import run, saved
from tests.models import EXAMPLES

EVENT_B = """context c constants d
axioms @R_1 d ∈ ℕ1 ∧ d ÷ d = 1
end
machine m sees c
variables n k
invariants
  @i1 n ∈ ℕ ∧ k ∈ ℤ
  // R-2, in a comment above
  @i2 n ≤ d
  @i3 k ≥ 0  // R-3
events
  event INITIALISATION then @a n, k ≔ 0, 0 end
  event up where @g n < d /* R-4 */ then @a n ≔ n + 1 end
  event never where @g n > d then @a n ≔ 0 end  // R-5
  event off_R6 where @g ⊥ then @a n ≔ 0 end
  {}
end
machine m1 refines m sees c variables n k events
  event INITIALISATION extends INITIALISATION end
  event up refines up where @g n + 1 < d then @a n ≔ n + 1 end
end
"""
DOWN = "event down then @a k ≔ k − 1 end"


def covered(tmp_path, name, text, count):
    document = saved(tmp_path / "r.json", json.dumps({f"R-{n}": "…" for n in range(1, count + 1)}))
    done = run("coverage", saved(tmp_path / name, text), "--requirements", document, "--format", "json")
    report = done.json["coverage"]
    rates = {name: tuple(report[name].values()) for name in ("pdr", "refinement_pdr", "rc", "rf")}
    return done.code, " ".join(entry["status"] for entry in report["requirements"]), rates


def test_labels_and_comments_tie_event_b_to_requirements(tmp_path):
    code, statuses, rates = covered(tmp_path, "m.eventb", EVENT_B.format(""), 7)
    assert (code, statuses) == (1, "stated proved proved proved vacuous vacuous uncovered")
    assert rates == {"pdr": (11, 11), "refinement_pdr": (1, 1), "rc": (6, 7), "rf": (4, 7)}
    assert covered(tmp_path, "m.eventb", EVENT_B.format(""), 4)[0] == 0


def test_what_rests_on_a_failure_is_conditional(tmp_path):
    code, statuses, rates = covered(tmp_path, "m.eventb", EVENT_B.format(DOWN), 4)
    assert (code, statuses, rates["pdr"]) == (1, "stated conditional failing conditional", (12, 13))


def test_a_waived_or_vacuous_proof_fulfils_nothing(tmp_path):
    waived = EVENT_B.format(f"// obligato: down/i3/INV waive trust me\n  {DOWN}")
    assert covered(tmp_path, "m.eventb", waived, 3)[:2] == (1, "stated conditional waived")
    also_failing = waived.replace(DOWN, f"{DOWN}\n  {DOWN.replace('down', 'lower')}")
    assert covered(tmp_path, "m.eventb", also_failing, 3)[1] == "stated conditional failing"
    _, statuses, rates = covered(tmp_path, "m.eventb", EVENT_B.format("").replace("d ∈ ℕ1", "d ∈ ℕ1 ∧ d < 0"), 4)
    assert (statuses, rates["pdr"][0], rates["rf"]) == ("vacuous vacuous vacuous vacuous", 1, (0, 4))


def test_an_element_with_errors_covers_nothing(tmp_path):
    code, statuses, rates = covered(tmp_path, "m.eventb", EVENT_B.format("").replace("n ≤ d", "n ≤ TRUE"), 2)
    assert (code, statuses, rates["rc"]) == (2, "stated broken", (1, 2))


def test_rodin_comments_tie_too(tmp_path):
    core = "org.eventb.core."
    attributes = 'name="N" @comment="R-N" @label="tN" @predicate="N = 1" @theorem="true"'.replace("@", core)
    theorems = "".join(f"<{core}axiom {attributes.replace('N', number)}/>\n" for number in "12")
    xml = f'<?xml version="1.0"?>\n<{core}contextFile version="3">\n{theorems}</{core}contextFile>'
    assert covered(tmp_path, "c.buc", xml, 2)[1] == "proved failing"


def test_uclid(tmp_path):
    body = """var n : integer; // R-1
    init { n = 0; }
    next {
      n' = n + 1;
      if (n < 0) {
        assert false; // R-2
      }
    }
    invariant R_3 : n >= 0;
    // R-4
    invariant small : n < 9;"""
    assert covered(tmp_path, "m.ucl", main(body, "induction;"), 4)[1] == "stated vacuous conditional failing"
    assert covered(tmp_path, "m.ucl", main(body, "bmc(3);"), 4)[1] == "stated vacuous bounded bounded"


def test_csp(tmp_path):
    text = """var n = 0; // R-1
    P = [n < 2] up{n++} -> P
      [] [n > 5] never -> P; // R-2
    #define high n > 2; // R-3
    #assert P reaches high; // obligato: expect invalid
    #assert P deadlockfree; // R-4
    """
    _, statuses, rates = covered(tmp_path, "m.csp", text, 4)
    assert (statuses, rates["pdr"]) == ("stated vacuous proved failing", (1, 2))


def test_a_csp_assertion_that_holds_for_no_reason_fulfils_nothing(tmp_path):
    text = """var n; var idle; P = [n < 2] up{n++} -> P [] [n == 2] reset{n = 0} -> P;
    #define low n < 3; #define still idle == 0;
    #assert P |= [] low; // R-1
    #assert P |= [] !rest; // R-2
    #assert P |= [] still; // R-3
    #assert P |= [] (!low -> X reset); // R-4
    """
    assert covered(tmp_path, "m.csp", text, 4)[:2] == (1, "proved vacuous vacuous vacuous")


def test_a_mention_covers_nothing(tmp_path):
    text = """// R-1: A copy of the requirement, for the reader.
    machine m variables n r2
    invariants
      @i1 n ∈ ℕ ∧ r2 ∈ ℕ  // R-3 is for the next machine
      // R-4
      // @i2 n < 5
      @i3 n ≥ 0
      // R-5
      // The count is never negative.
      @i4 n + 1 > 0
    events event INITIALISATION then @a n, r2 ≔ 0, 0 end end"""
    assert covered(tmp_path, "m.eventb", text, 5)[:2] == (1, "uncovered uncovered uncovered uncovered proved")


def test_the_report_shows_the_lines_that_are_no_requirement(tmp_path):
    model, document = saved(tmp_path / "m.eventb", EVENT_B.format("")), "R-1: A limit.\n\nIt must never fall."
    done = run("coverage", model, "--requirements", saved(tmp_path / "r.txt", document))
    assert "r.txt:3:1: warning: this reads like a requirement" in done.output
    assert "r.txt:3:1: It must never fall." in done.output


def test_the_text_report_and_a_bad_document(tmp_path):
    model = saved(tmp_path / "m.eventb", EVENT_B.format(""))
    done = run("coverage", model, "--requirements", saved(tmp_path / "r.txt", "R-1: A limit.\nR-2: Kept.\nR-9: More."))
    assert done.output.endswith(
        "PDR 100% (11 of 11); refinement PDR 100% (1 of 1); RC 66.6% (2 of 3); RF 66.6% (2 of 3): 1 stated, 1 proved\n"
    )
    done = run("coverage", model, "--requirements", saved(tmp_path / "r.txt", "R-1: A.\nR-1: B."))
    assert done.code == 2 and "r.txt:2:1: error: R-1 is defined twice" in done.output


def test_the_example_fulfils_its_requirements():
    done = run("coverage", EXAMPLES / "bridge", "--requirements", EXAMPLES / "bridge/requirements.md")
    assert (done.code, done.output[-27:]) == (0, "RF 100% (3 of 3): 3 proved\n")
