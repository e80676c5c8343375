import random

import pytest

from obligato.core.source import Source
from obligato.languages.eventb.language import EventB
from obligato.languages.eventb.refinement.openings import opening_at
from tests.models import BROKEN_BRIDGE, analyse, machine, run

SWITCH = machine(
    "on n",
    ["on ∈ BOOL", "n ∈ ℕ"],
    "on, n ≔ FALSE, 0",
    """event start when @g on = FALSE ∨ n = 0 then @a on ≔ TRUE @b n ≔ n + 1 end
    event sense any level where @g level ∈ ℤ then @a on ≔ bool(level > n) end
    event fail then @a on :∈ BOOL end
    event settle when @g n > 0 then @a on :∣ on' ≠ on @b n ≔ n − 1 end
    event paint any c where @g c ∈ COLOUR end""",
    "sets COLOUR constants red green axioms @a partition(COLOUR, {red}, {green})",
)


def abstraction(files):
    return EventB().abstractions(analyse(files))[-1]


def verified(text, key):
    """The refinement's text, once it has no warning and every obligation of it is proved."""
    found = abstraction(text).refinement(key)
    analysis = analyse(text + found.text)
    problems = [problem for problem in analysis.problems if problem.code != "anticipated"]
    assert [p.message for p in problems if p.location.span.start >= len(text)] == []
    own = [check for check in analysis.checks if check.component.startswith(found.name)]
    assert [check.name for check in own if not run(check.task).holds] == []
    return found.text


def test_the_patterns_that_apply_are_listed_with_one_of_each_kind_first():
    assert list(abstraction(SWITCH).ideas)[:5] == ["extend", "enumerate:on", "set:n", "split:start", "step:start"]
    assert "step:paint" not in abstraction(SWITCH).ideas


@pytest.mark.parametrize(
    ("key", "pieces"),
    [
        ("extend", ["machine m_1 refines m\nsees c\nvariables on n\n", "event sense extends sense\n  end"]),
        ("split:start", ["event start_1 extends start\n  where\n    @grd1 on = FALSE", "@grd1 n = 0"]),
        ("split:sense", ["event sense_true extends sense", "@grd1 level ≤ n"]),
        ("split:settle", ["event settle_last", "@grd1 n ≠ 1"]),
        ("split:paint", ["event paint_green extends paint", "@grd1 c = red"]),
        ("step:sense", ["convergent event prepare_sense\n  any level", "variant {sense_ready, TRUE}"]),
        ("enumerate:on", ["on = TRUE ⇔ on_state = on_on", "@on' on' = bool(on_state' = on_on)", "on_state = on_off ∨"]),
        ("set:n", ["n = card(n_set)", "n_set ≔ n_set ∖ {item}", "on = FALSE ∨ n_set = ∅", "level > card(n_set)"]),
    ],
)
def test_each_pattern_is_proved(key, pieces):
    text = verified(SWITCH, key)
    assert [piece for piece in pieces if piece not in text] == []


def test_the_cases_of_a_disjunction_stay_well_defined():
    event = "event e any x where @g x ∉ dom(f) ∨ f(x) > 0 then @a f(x) ≔ 1 end"
    assert "@grd1 x ∈ dom(f) ∧ f(x) > 0" in verified(machine("f", ["f ∈ ℤ ⇸ ℤ"], "f ≔ ∅", event), "split:e")


def test_a_parameter_that_only_a_theorem_types_keeps_its_type():
    event = "event e any x where theorem @t x ∈ ℤ then @a n ≔ x end"
    assert "@t x ∈ ℤ" in verified(machine("n", ["n ∈ ℤ"], "n ≔ 0", event), "step:e")


def test_an_anticipated_event_stays_so_and_a_convergent_one_is_done():
    events = "variant n anticipated event a then @a n ≔ n end convergent event c when @g n > 0 then @a n ≔ n − 1 end"
    text = machine("n", ["n ∈ ℕ"], "n ≔ 0", events)
    assert "anticipated event a extends a\n  end\n\n  event c extends c" in verified(text, "extend")
    assert "step:a" not in abstraction(text).ideas


def test_a_variable_that_is_not_initialised_gets_its_witness():
    text = machine("b n", ["b ∈ BOOL", "n ∈ ℤ"], "n ≔ 0", "event e then @a b ≔ TRUE end")
    assert "@b' b' = bool(b_state' = b_on)" in verified(text, "enumerate:b")


def test_a_number_that_jumps_is_no_counter():
    assert "set:n" not in abstraction(BROKEN_BRIDGE.replace("n − 1", "n − 2")).ideas


def test_the_style_of_the_file_is_kept_and_no_name_is_reused():
    text = "machine m0 variables b b_on\r\ninvariants @i: b : BOOL & b_on : NAT\r\nevents\r\n"
    text += "event INITIALISATION then @a: b, b_on := TRUE, 0 end end\r\ncontext m1 end\r\n"
    found = verified(text, "enumerate:b")
    assert found.isascii() and "\n" not in found.replace("\r\n", "")
    assert abstraction(text).refinement("extend", "m1") is None
    assert "machine m2 refines m0" in found and "@inv2: b = TRUE <=> b_state = b_on0" in found


def test_nothing_is_offered_for_a_machine_with_errors_or_that_would_not_type_check():
    broken = abstraction(BROKEN_BRIDGE.replace("d > 0", "d > TRUE"))
    assert (broken.obstacle, broken.ideas) == ("limits has errors: fix those first", {})
    core = "org.eventb.core."
    event = f'<{core}event name="1" {core}label="two words"/>'
    xml = f'<?xml version="1.0"?><{core}machineFile version="5">{event}</{core}machineFile>'
    odd = abstraction({"m.bum": xml})
    assert (odd.obstacle, odd.refinement("extend"), odd.home("m_1")) == ("", None, "m_1.eventb")


def random_machine(rng):
    guards = ["a = TRUE", "b = FALSE", "a ≠ b", "n > 0 ∨ a = TRUE", "n < 4", "∀x·x ∈ 1‥n ⇒ b = TRUE", "p = a"]
    actions = [
        ["a ≔ TRUE", "a ≔ b", "a :∈ {b, p}", "a, b ≔ b, a", "a, b :∣ a' = b ∧ b' ≠ p", "b ≔ bool(n > 2 ∧ a = p)"],
        ["n ≔ n + 1", "n ≔ 1 + n", "n ≔ n − 1", "n ≔ 0"],
    ]
    events = [
        f"event e{number} any p where @t p ∈ BOOL @g {rng.choice(guards)} then "
        + " ".join(f"@a{index} {rng.choice(options)}" for index, options in enumerate(actions))
        + " end"
        for number in range(3)
    ]
    return machine("a b n", ["a ∈ BOOL ∧ b ∈ BOOL ∧ n ∈ ℤ"], "a, b, n ≔ TRUE, FALSE, 0", "\n".join(events))


@pytest.mark.parametrize("seed", range(6))
def test_every_refinement_of_a_random_machine_is_proved(seed):
    text = random_machine(random.Random(seed))
    assert len([verified(text, key) for key in abstraction(text).ideas]) >= 6


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("machine m1 refines m0|", ("m1", "m0")),
        ("end\nMACHINE m1\nREFINES m|\nend\n", ("m1", "m")),
        ("machine m1 refines m0\n|\nmachine other end", ("m1", "m0")),
        ("end\nref|", ("", None)),
        ("machine m1 refines m0|\nvariables x end", None),
        ("machine m1 refines m|0", None),
        ("// machine m1 refines m0|", None),
        ("event e refines e|", None),
        ("machine m\n|\nend", None),
    ],
)
def test_where_a_refinement_is_being_started(text, expected):
    found = opening_at(source := Source("m.eventb", text.replace("|", "")), text.index("|"))
    assert (found and (found.name, found.abstract and source[found.abstract])) == expected
