"""Replies for the scripted server. They are fixtures, and say nothing of what an LLM can do."""

REQUIREMENTS = """# A car park

It has one gate.

- **FUN-1**: Cars enter and leave.
- **SAF-1**: It never holds more than 3 cars.
- **FUN-2**: A sign shows the free places.
"""
NO_QUESTIONS = {"questions": []}
ONE_QUESTION = {"questions": [{"question": "Does it start empty?", "readings": ["It starts empty.", "It may not."]}]}


def fact(label, predicate, *requirements):
    return {"label": label, "predicate": predicate, "requirements": requirements}


def event(name, *actions, guard=None, **more):
    guards = [fact("grd1", guard)] if guard else []
    labelled = [{"label": f"act{number}", "assignment": text} for number, text in enumerate(actions, 1)]
    return {"name": name, "guards": guards, "actions": labelled, **more}


def first_step(start="cars ≔ 0", limit="cars ≤ 3", entering="cars < 3"):
    events = [
        event("INITIALISATION", start),
        event("enter", "cars ≔ cars + 1", guard=entering, requirements=["FUN-1"]),
        event("leave", "cars ≔ cars − 1", guard="cars > 0", requirements=["FUN-1"]),
    ]
    invariants = [fact("inv1", "cars ∈ ℕ"), fact("inv2", limit, "SAF-1")]
    return {"machine": {"variables": ["cars"], "invariants": invariants, "events": events}}


def second_step(gluing="free = 3 − cars", requirements=("FUN-2",), variables=("free",)):
    events = [
        event("INITIALISATION", "free ≔ 3"),
        event("enter", "free ≔ free − 1", guard="free > 0", refines=["enter"]),
        event("leave", "free ≔ free + 1", guard="free < 3", refines=["leave"]),
    ]
    invariants = [fact("inv1", "free ∈ ℤ"), fact("glue", gluing, *requirements)]
    return {"machine": {"variables": variables, "invariants": invariants, "events": events}}


def strategy(*steps):
    return {"steps": [{"purpose": "…", "requirements": ids, "gluing": ["free places"]} for ids in steps]}


STRATEGY = strategy(["FUN-1", "SAF-1"], ["FUN-2"])
CAR_PARK = """machine park0
variables cars
invariants
  @inv1 cars ∈ ℕ
  @SAF_1 cars ≤ 3
events
  event INITIALISATION then @act1 cars ≔ 0 end
  event enter where @grd1 cars < 3 then @act1 cars ≔ cars + 1 end  // FUN-1
  event leave where @grd1 cars > 0 then @act1 cars ≔ cars − 1 end
end
"""
MODULE = """module main {
  var cars, free : integer;
  input arriving : boolean;
  init { cars = 0; free = 3; }
  next {
    if (arriving) {  // FUN-1
      if (cars < 3) { cars' = cars + 1; free' = free - 1; }
    } else {
      if (cars > 0) { cars' = cars - 1; free' = free + 1; }
    }
  }
}"""
INVARIANTS = [
    {"variable": "cars", "predicate": "cars >= 0 && cars <= 3", "requirements": ["SAF-1"]},
    {"variable": "free", "predicate": "free == 3 - cars", "requirements": ["FUN-2"]},
]
PLAN = {
    "constants": [{"name": "PLACES", "value": "3"}],
    "variables": [{"name": "cars", "value": "0"}, {"name": "free", "value": "PLACES"}],
    "actions": [{"name": name, "guard": "…", "effect": "…"} for name in ("enter", "leave")],
    "conditions": [
        {"name": "crowded", "value": "cars > PLACES"},
        {"name": "honest", "value": "free == PLACES - cars", "requirements": ["FUN-2"]},
    ],
    "assertions": [
        {"claim": "reaches crowded", "expected": "invalid", "requirements": ["SAF-1"]},
        {"claim": "|= [] honest", "expected": "valid"},
        {"claim": "deadlockfree", "expected": "valid", "requirements": ["FUN-1"]},
    ],
}
PROCESSES = """System() = [cars < PLACES] enter{cars = cars + 1; free = free - 1} -> System()
  [] [cars > 0] leave{cars = cars - 1; free = free + 1} -> System();"""
