"""Replaces the look-alike characters of a file. That needs no gate, since it only restores what the author wrote."""

from obligato.core.look_alikes import DOUBTFUL
from obligato.core.messages import counted, listing
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.repair.costs import Cost, CostKind
from obligato.repair.gate.admission import new_problems
from obligato.repair.protocol import Fix, Proposal, Repairs
from obligato.repair.repairer import Repairer


def shown(character: str) -> str:
    return f"'{character}'" if character.isprintable() else f"U+{ord(character):04X}"


def respelling(repairer: Repairer, project: Project, problem: Problem) -> Repairs:
    """Return a fix that replaces all the look-alikes at once, since each hides those after it."""
    before = repairer.repairable(project)
    look_alikes = list(before.look_alikes(problem.location.path))
    blamed = next((one for one in look_alikes if one.edit.location.touches(problem.location)), None)
    if not blamed:
        return Repairs()
    is_doubtful = blamed.character in DOUBTFUL
    if not is_doubtful:
        look_alikes = [one for one in look_alikes if one.character not in DOUBTFUL]
    edits = tuple(one.edit for one in look_alikes)
    after = repairer.repairable(project.edited(edits))
    repaired, uncovered = new_problems(after.problems, before.problems), new_problems(before.problems, after.problems)
    characters = listing(map(shown, dict.fromkeys(one.character for one in look_alikes)), limit=4)
    title = f"Replace {counted(len(edits), 'look-alike')}: {characters}"
    caveats = [f"it uncovers {counted(len(uncovered), 'error')}"] if uncovered else []
    costs = (Cost(CostKind.GUESS, "see that the operators mean and group as you intend"),) if is_doubtful else ()
    receipt = (f"it repairs {counted(len(repaired), 'error')}",)
    fix = Fix(Proposal(title, (), edits), receipt, tuple(caveats), costs=costs, is_proved=False)
    return Repairs((fix,))
