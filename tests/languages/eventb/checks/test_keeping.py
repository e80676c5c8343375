"""Events and obligations that are kept across an edit are exactly those that a first analysis makes."""

import random
import re

import pytest

from obligato.core.memo import Cache
from obligato.core.verdicts import Verdict
from obligato.languages.eventb.checks.analysis import EventBAnalysis
from obligato.languages.eventb.ide.names import EventBNames
from tests.models import project_of

FILES = {
    "store.eventb": """context items sets ITEM constants most axioms @a1 most ∈ ℕ1 theorem @a2 most ÷ most = 1 end
machine store sees items
variables held count
invariants
  @i1 held ⊆ ITEM
  @i2 count ∈ 0‥most
  @i3 ∀x·x ∈ held ⇒ count > 0
events
  event INITIALISATION then @s1 held ≔ ∅ @s2 count :∈ {0} end
  event put any item where @g1 item ∉ held @g2 count < most then @s1 held ≔ held ∪ {item} @s2 count ≔ count + 1 end
  anticipated event take any item size where @g1 item ∈ held @g2 size ∈ 1‥count then @s2 count ≔ count − size end
  event left where @g1 count > 1 then @s2 count ≔ count − 1 end
  event right where @g1 count > 2 then @s2 count ≔ count − 1 end
end
machine shelf refines store sees items
variables held count busy
invariants
  @j1 busy ∈ 0‥1
  @j2 busy = 1 ⇒ most ÷ count > 0
variant count
events
  event INITIALISATION extends INITIALISATION then @s3 busy ≔ 0 end
  event put extends put where @g3 busy = 0 theorem @g4 busy < 1 then @s3 busy ≔ 1 end
  convergent event take refines take any item where @g1 item ∈ held with @size size = 1 then @s2 count ≔ count − 1 end
  event either refines left right where @g1 count > 3 then @s2 count ≔ count − 1 end
end
""",
    "robot.eventb": """machine robot refines shelf sees items
variables held count arm
invariants
  @k1 arm = busy + 1
events
  event INITIALISATION then @s1 held ≔ ∅ @s2 count ≔ 0 @s3 arm ≔ 1 end
  event put refines put any item where @g1 item ∉ held @g2 arm = 1 then @s1 held ≔ held ∪ {item} @s3 arm ≔ 2 end
  event take extends take end
  event either extends either where @g5 arm ÷ 2 = 1 end
end
""",
}
# Most of these leave the model without an error, since only then is much of it kept.
CHANGES = [
    (r"\b[0-3]\b", ["0", "1", "2", "count", "most", "busy", "2 ^ most"]),
    (r" [<>=] ", [" < ", " ≥ ", " = "]),
    (r" ", ["  ", "\n", " /* note */ "]),
    (r"(?<=@[gijs])\d", ["1", "7", "8"]),
    (r"(?:theorem )?(?=@[agijk])", ["", "theorem "]),
    (r"(?:convergent |anticipated )?event ", ["event ", "convergent event ", "anticipated event "]),
    (r"extends|refines", ["extends", "refines"]),
    (r"@\w+ [^@\n]*?(?=@|\n|then|end)", [""]),
    (r"variant count", ["", "variant @v most − count", "variant held", "variant count @w busy", "variant count @w ?"]),
    (r"\b(count|busy|held|item|left|ITEM)\b", ["count", "busy", "item", "other", "ℤ", ""]),
    (r"(?<=variables )", ["item ", "extra ", "busy "]),
    (r"∀x·x", ["∀y·y", "∀x· x"]),
    (r"where", ["where )", "wher"]),
]


def changed(files, dice):
    name = dice.choice(["store.eventb", "store.eventb", "robot.eventb"])
    pattern, replacements = dice.choice(CHANGES)
    matches = list(re.finditer(pattern, files[name]))
    if not matches:
        return files
    match = dice.choice(matches)
    return files | {name: files[name][: match.start()] + dice.choice(replacements) + files[name][match.end() :]}


def described(check):
    obligation, sequent = check.obligation, check.sequent
    task = check.task if isinstance(check.task, Verdict) else check.task.key
    clause = obligation.clause and (obligation.clause.label, obligation.clause.element)
    goal = (check.goal, sequent.goal.span, obligation.statement.bases)
    return check.id, check.location, check.related, check.extent, task, clause, goal, check.hypotheses()


def summary(files, cache):
    analysis = EventBAnalysis(project_of(files), cache)
    names = EventBNames(analysis.linker)
    uses = [use for path in files for use in names.uses(path, analysis.project.sources[path].whole)]
    systems = [analysis.system(machine) for machine in analysis.machines]
    return {
        "problems": analysis.problems,
        "checks": [described(check) for check in analysis.checks],
        "sanity checks": [(check.location, check.task.key) for check in analysis.sanity_checks],
        "systems": [system and (system.key, system.initialisation, system.events) for system in systems],
        "guards": [(guard.name, guard.location, len(guard.checks)) for guard in analysis.guards],
        "groups": [(group.name, group.location, len(group.checks)) for group in analysis.check_groups],
        "uses": [(use.span, use.declaration.location, use.declaration.describe()) for use in uses],
    }


def test_the_model_has_no_problem():
    assert summary(FILES, Cache())["problems"] == []


@pytest.mark.parametrize("seed", range(4))
def test_an_analysis_after_edits_equals_a_first_analysis(seed):
    dice, cache, files = random.Random(seed), Cache(), FILES
    for _ in range(30):
        files = changed(dice.choice([files, files, FILES]), dice)
        assert summary(files, cache) == summary(files, Cache()), files


def test_an_edit_to_one_event_keeps_the_obligations_of_the_others():
    def sequents(files):
        return {
            (check.component, check.name): check.sequent for check in EventBAnalysis(project_of(files), cache).checks
        }

    cache = Cache()
    before = sequents(FILES)
    after = sequents(FILES | {"store.eventb": FILES["store.eventb"].replace("count < most", "count + 1 ≤ most")})
    renewed = {name.partition("/")[0] for (owner, name), sequent in after.items() if before[owner, name] is not sequent}
    assert renewed == {"put"}
