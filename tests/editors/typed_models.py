"""What is typed in the real editors, and what must come of it."""

import random
import subprocess
import sys
from contextlib import contextmanager

from obligato.core.project import Project
from obligato.core.source import Source
from obligato.languages.eventb.language import EventB

# No line is indented, and no blank line is typed before the last event.
CAR_PARK_KEYS = """context limits
sets CAR
constants order cap
axioms
@axm1 cap : NAT1 & finite(CAR)
@axm2 order : CAR --> NAT & cap <= 500  // a : b or c
end

machine park
sees limits
variables inside free
invariants
@inv1 inside <: CAR & free : 0..cap
@not-full not (free = 0) <=> free >= 1
@inv3 !c.c : inside => order(c) >= 0 or c /: inside
events
event INITIALISATION
then
@act1 inside := {}
@act2 free :: {cap}
end

event enter
any c
where
@grd1 c : CAR \\ inside
@grd2 0 < free
then
@act1 inside := inside \\/ {c}
@act2 free := free - 1
end
event leave
any c
where
@grd1 c \\in inside & free < cap
then
@act1 inside, free := inside \\ {c}, free + 1
end
end
"""
CAR_PARK = """context limits
sets CAR
constants order cap
axioms
  @axm1 cap ∈ ℕ1 ∧ finite(CAR)
  @axm2 order ∈ CAR → ℕ ∧ cap ≤ 500  // a : b or c
end

machine park
sees limits
variables inside free
invariants
  @inv1 inside ⊆ CAR ∧ free ∈ 0‥cap
  @not-full ¬(free = 0) ⇔ free ≥ 1
  @inv3 ∀c·c ∈ inside ⇒ order(c) ≥ 0 ∨ c ∉ inside
events
  event INITIALISATION
  then
    @act1 inside ≔ ∅
    @act2 free :∈ {cap}
  end

  event enter
  any c
  where
    @grd1 c ∈ CAR ∖ inside
    @grd2 0 < free
  then
    @act1 inside ≔ inside ∪ {c}
    @act2 free ≔ free − 1
  end

  event leave
  any c
  where
    @grd1 c ∈ inside ∧ free < cap
  then
    @act1 inside, free ≔ inside ∖ {c}, free + 1
  end
end
"""
# Each is the name of a file, the keys that are typed into it, and its text afterwards.
AWKWARD = [
    (
        "names.eventb",
        "context a-end.or\nconstants NAT in\naxioms\n@a:b NAT : INT\\in & x \\notin POW1(S)\n"
        "@`x : y` order or nothing /* a <= b\nend */ <: c\ntheorem @t f <+ g : A <<-> B\n& a<-1\nend\n",
        "context a-end.or\nconstants NAT in\naxioms\n  @a:b NAT ∈ ℤ∖in ∧ x ∉ ℙ1(S)\n"
        "  @`x : y` order ∨ nothing /* a <= b\n  end */ ⊆ c\n  theorem @t f <+ g ∈ A <<-> B\n    ∧ a<−1\nend\n",
    ),
    (
        "capitals.eventb",
        "MACHINE m\nVARIABLES\nend\nending\nVARIANT end - 1\nEVENTS\nCONVERGENT EVENT e\nWHEN\nend > 0\n"
        "THEN\n@a end :| end' <= end\nEND\nEND\n",
        "MACHINE m\nVARIABLES\n  end\n  ending\nVARIANT end − 1\nEVENTS\n  CONVERGENT EVENT e\n  WHEN\n    end > 0\n"
        "  THEN\n    @a end :∣ end' ≤ end\n  END\nEND\n",
    ),
    (
        "colons.bumx",
        "machine m\nvar x : INT\ninvariant @this or that: x : NAT\nevent e\nthen\n@act1: x := x * 2\nend\nend\n",
        "machine m\nvar x : ℤ\ninvariant @this or that: x ∈ ℕ\n  event e\n  then\n    @act1: x ≔ x ∗ 2\n  end\nend\n",
    ),
]
SET_OPERATORS = [
    "\\/",
    "/\\",
    "\\",
    "**",
    "<+",
    "><",
    "||",
    "<|",
    "<<|",
    "|>",
    "|>>",
    "circ",
    "|->",
    "..",
    "-",
    "*",
    "/",
]
SET_OPERATORS += ["<->", "<<->", "<->>", "<<->>", "+->", "-->", ">+>", ">->", "+>>", "+->>", "->>", "-->>", ">->>"]
RELATIONS = ["=", "/=", "<", "<=", "=<", ">", ">=", ":", "/:", "<:", "/<:", "<<:", "/<<:"]
OPERANDS = ["order", "note", "NAT", "NAT1", "INT", "NATURAL", "{}", "POW(S)", "POW1(S)", "r~", "{x|x>1}", "(%x.true|x)"]


def random_axioms(seed):
    """Return the keys of a context with each operator in it, and its text as `fmt` respells it."""
    dice = random.Random(seed)

    def joined(left, operator, right):
        gap = " " if operator.isalpha() or operator == "\\" else dice.choice(["", " "])
        return gap.join([left, operator, right])

    lines = []
    for number, operator in enumerate(SET_OPERATORS):
        left = joined(dice.choice(OPERANDS), operator, dice.choice(OPERANDS))
        relation = joined(left, RELATIONS[number % len(RELATIONS)], dice.choice(OPERANDS))
        lines.append(f"@a{number} {joined(relation, dice.choice(['&', 'or', '=>', '<=>']), '(#y.false)')}\n")
    keys = f"context c\naxioms\n{''.join(lines)}end\n"
    source = Source("c.eventb", keys.replace("\n@", "\n  @"))
    return keys, EventB().respelt(Project({source.path: source}, (source.path,)), source.path, unicode=True).text


@contextmanager
def busy_core():
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()
