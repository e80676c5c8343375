"""The worked examples of the papers whose methods the search follows, each modelled here."""

from tests.models import EXAMPLES
from tests.repairs import eventb, pat

MINIMUM = """context array constants n f axioms @a1 n ∈ ℕ1 @a2 f ∈ 0‥n − 1 → ℕ end
machine search sees array variables i j searching
invariants
  @i1 i ∈ 0‥n
  @i2 j ∈ ℤ
  @i3 searching ∈ BOOL
{}
events
  event INITIALISATION then @a i, j, searching ≔ 1, 0, TRUE end
  event better where @g1 searching = TRUE ∧ i < n ∧ j ∈ 0‥n − 1 @g2 f(i) < f(j) then @a i, j ≔ i + 1, i end
  event not_better where @g1 searching = TRUE ∧ i < n ∧ j ∈ 0‥n − 1 @g2 f(i) ≥ f(j) then @a i ≔ i + 1 end
  event stop where @g1 searching = TRUE ∧ i = n {} then @a searching ≔ FALSE end
end"""
VENDING = """context shop sets PRODUCT constants filled coin axioms @a finite(PRODUCT) @b filled ∈ ℕ1 @c coin ∈ ℕ1 end
machine vending sees shop variables stock money available limited soldout
invariants @t stock ∈ ℤ ∧ money ∈ ℤ ∧ available ⊆ PRODUCT ∧ limited ⊆ PRODUCT ∧ soldout ⊆ PRODUCT
events
  event INITIALISATION then @a stock, money, available, limited, soldout ≔ filled, 0, PRODUCT, ∅, ∅ end
  event sell where @g stock > 0 then @a stock, money ≔ stock − 1, money + coin end
  event refill where @g stock = 0 then @a stock, money ≔ filled, 0 end
  event run_low any p where @g p ∈ available then @a available, limited ≔ available ∖ {p}, limited ∪ {p} end
  event run_out any p where @g p ∈ limited then @a limited, soldout ≔ limited ∖ {p}, soldout ∪ {p} end
  event restock any p where @g p ∈ soldout then @a soldout, available ≔ soldout ∖ {p}, available ∪ {p} end
end"""


def test_minimum_search_gets_the_domain_of_its_index():
    model = eventb(MINIMUM.format("", "@g2 f(j) = min(ran(f))"))
    assert model.fix("stop/g2/WD").proposal.title == "Add invariant j ∈ dom(f) to search"


def test_minimum_search_gets_the_lower_bound_of_its_counter():
    model = eventb(MINIMUM.format("  @fun3 searching = TRUE ∧ i = 1 ⇒ j = 0", ""))
    fix = model.fix("not_better/fun3/INV")
    assert fix.proposal.calls[0].predicates in (("1 ≤ i",), ("i ≥ 1",), ("i > 0",))
    assert model.after(fix).failing == []


def test_the_bridge_has_cars_going_one_way_only():
    text = (
        (EXAMPLES / "bridge/bridge.eventb")
        .read_text("utf-8")
        .replace("  @inv3 outbound = 0 ∨ inbound = 0  // SAF-2\n", "")
    )
    assert eventb(text).proved_invariants() == ["outbound = 0 ∨ inbound = 0"]


def test_the_vending_machine_yields_its_laws():
    found = (model := eventb(VENDING)).invariants()
    proved = {conjecture.text for conjecture in found.conjectures if conjecture.proved}
    assert {"stock ≥ 0", "available ∩ limited = ∅", "available ∩ soldout = ∅", "limited ∩ soldout = ∅"} <= proved
    assert "money + stock ∗ coin = filled ∗ coin" in proved
    assert model.after(found.fix).failing == []


def test_bad_states_steer_what_is_found():
    careless = """machine vending variables stock invariants @t stock ∈ ℤ // obligato: bad stock < 0
    events event INITIALISATION then @a stock ≔ 3 end event sell then @a stock ≔ stock − 1 end end"""
    broken = [c for c in eventb(careless).invariants().conjectures if "bad one" in c.remark]
    assert (broken[0].text, broken[0].proved) == ("stock ≥ 0", False)
    assert "stock ≥ 0" not in [c.text for c in eventb(careless.replace("obligato", "note")).invariants().conjectures]


def test_the_keyless_car_cannot_lock_its_key_in_and_the_key_can_still_be_left():
    model = pat((EXAMPLES / "keyless-car/car.csp").read_text("utf-8"))
    fix = model.fix()
    assert (fix.proposal.title, fix.kept) == ("Guard lock with driver == inside || key == pocket", 1)
    left = "#define key_left (key == seat && driver == away);\n#assert Car reaches key_left;\n"
    assert pat(model.after(fix).text + left).failing == []
