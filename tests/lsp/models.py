"""A small project in each language, with names that cross files."""

CONTEXT = """context c
sets ROOM
constants
  limit // How many fit.
  next
axioms
  @a limit ∈ ℕ
  @b next ∈ ROOM → ROOM
end
"""
ABSTRACT = """machine m0 sees c
variables count
invariants
  @inv1 count ∈ 0‥limit
events
  event INITIALISATION then @act1 count ≔ 0 end
  event enter
    any 𝔯
    where
      @grd1 𝔯 ∈ ROOM ∧ count < limit
    then
      @act1 count ≔ count + 1
  end
end
"""
CONCRETE = """machine m1 refines m0 sees c
variables count inside
invariants
  @inv2 inside ⊆ ROOM ∧ (∀r·r ∈ inside ⇒ count > 0)
  // obligato: enter/inv2/INV lemma count + 1 > 0
events
  event INITIALISATION extends INITIALISATION then @act2 inside ≔ ∅ end
  event enter extends enter
    then
      @act2 inside ≔ inside ∪ {next(𝔯)}
  end
end
"""
LIBRARY = """module cell {
  type entry = record { valid : boolean, data : integer };
  // What is stored.
  var slots : [integer]entry;
  input enable : boolean;
  procedure put(place : integer, data : integer) modifies slots; {
    slots[place] = slots[place][data := data];
  }
}
"""
MAIN = """module main {
  var on : boolean;
  instance c : cell(enable : (on));
  next {
    var level : integer;
    level = c.slots[0].data;
    next(c);
  }
  invariant sane : forall (i : integer) :: c.slots[i].valid || true;
}
"""
PROCESSES = """#define N 2;
var count = 0; // Inside.
channel gate 0;
Door(i) = [count < N] enter.i{count++} -> gate!i -> Door(i);
Guard = gate?who -> leave.who{count--} -> Guard;
Hall = (||| i : {0..N - 1} @ Door(i)) ||| Guard;
Any = enter.0 -> Any;
#assert Hall |= [] (enter.0 -> <> "leave.0");
#assert Hall refines Any;
"""
FILES = {
    "c.eventb": CONTEXT,
    "m0.eventb": ABSTRACT,
    "m1.eventb": CONCRETE,
    "cell.ucl": LIBRARY,
    "main.ucl": MAIN,
    "hall.csp": PROCESSES,
}
