from tests.models import checks, goals, machine

ABSTRACT = """machine a variables x y s invariants @i x ∈ ℕ ∧ y ∈ ℕ ∧ s ⊆ ℕ
events event INITIALISATION then @a x, y, s ≔ 0, 0, ∅ end
event pick any p where @g p > x then @a x :∈ 0‥p @b y ≔ y + 1 end
event left where @g x = 0 then @a y ≔ 0 end
event right where @g y = 1 then @a y ≔ 0 end
end """


def test_obligations_of_facts_and_actions():
    text = machine(
        "n", ["n ∈ ℕ1", "6 ÷ n > 0"], "n :∈ {1}", "event e where theorem @t n > 0 then @a n :∣ n' = 2 mod n end"
    )
    assert goals(text) == {
        "inv2/WD": "n ≠ 0",
        "INITIALISATION/act/FIS": "{1} ≠ ∅",
        "INITIALISATION/inv1/INV": "n' ∈ ℕ1",
        "INITIALISATION/inv2/INV": "6 ÷ n' > 0",
        "e/t/THM": "n > 0",
        "e/a/WD": "0 ≤ 2 ∧ 0 < n",
        "e/a/FIS": "∃n'·n' = 2 mod n",
        "e/inv1/INV": "n' ∈ ℕ1",
        "e/inv2/INV": "6 ÷ n' > 0",
    }


def test_obligations_of_a_refinement():
    concrete = """machine r refines a variables z y s invariants @j z = x variant s ∖ {1 ÷ y}
    events event INITIALISATION then @a z, y, s ≔ 0, 0, ∅ end
    event pick refines pick with @p p = z + 1 @x' x' ÷ 1 = z' then @a z ≔ 1 @b y ≔ 1 + y end
    event either refines left right where @h z + y = 0 then @a y ≔ 0 end
    convergent event shrink then @a s ≔ s ∖ {0} end end"""
    found = goals(ABSTRACT + concrete, "r")
    assert {name: goal for name, goal in found.items() if not name.startswith("INIT")} == {
        "VWD": "y ≠ 0",
        "FIN": "finite(s ∖ {1 ÷ y})",
        "pick/x'/WWD": "1 ≠ 0",
        "pick/x'/WFIS": "∃x'·x' ÷ 1 = 1",
        "pick/g/GRD": "z + 1 > x",
        "pick/j/INV": "1 = x'",
        "pick/a/SIM": "x' ∈ 0‥z + 1",
        "pick/b/SIM": "1 + y = y + 1",
        "either/MRG": "x = 0 ∨ y = 1",
        "shrink/s/EQL": "s ∖ {0} = s",
        "shrink/VAR": "(s ∖ {0}) ∖ {1 ÷ y} ⊂ s ∖ {1 ÷ y}",
    }


def test_variants_are_lexicographic():
    events = "convergent event e where @g b > 0 then @x a, b ≔ a + 0, b − 1 end"
    text = machine("a b", ["a ∈ ℕ ∧ b ∈ ℕ"], "a, b ≔ 0, 0", events).replace("events", "variant @v a @w b events")
    assert (goals(text)["e/v/VAR"], goals(text)["e/w/VAR"]) == ("a + 0 ≤ a", "b − 1 < b")
    assert checks(text)["e/w/VAR"].statement()[-2].endswith("a + 0 = a")


def test_an_action_does_not_capture_a_bound_name():
    text = machine("n", ["n ∈ ℕ", "∀p·p < n ⇒ p < 5"], "n ≔ 0", "event e any p where @g p ∈ ℕ then @a n ≔ p end")
    assert goals(text)["e/inv2/INV"] == "∀p0·p0 < p ⇒ p0 < 5"


def test_initialisation_assumes_no_invariant():
    assert checks(machine("n", ["n ∈ ℕ"], "n ≔ −1", ""))["INITIALISATION/inv1/INV"].statement() == ["⊢  −1 ∈ ℕ"]


def test_keys_ignore_layout_and_comments():
    text = machine("n", ["n ∈ ℕ"], "n ≔ 0", "event e then @a n ≔ n + 1 end")
    key = checks(text)["e/inv1/INV"].task.key
    assert checks("// moved\n" + text.replace("n + 1", "n+1 /* up */"))["e/inv1/INV"].task.key == key
    assert checks(text.replace("n + 1", "n − 1"))["e/inv1/INV"].task.key != key
