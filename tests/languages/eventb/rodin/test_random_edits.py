"""A plain model of a machine is edited at random, and written out by code that shares nothing with Obligato's."""

import copy
import random
from dataclasses import dataclass, field
from itertools import count
from xml.etree import ElementTree

import pytest

from obligato.languages.eventb.rodin.disk_exchange import export_texts
from tests.languages.eventb.rodin.projects import CORE, contents, element, machine_file, run, saved, text_of

CLAUSES = {
    "machine": {
        "seesContext": "sees",
        "variable": "variables",
        "invariant": "invariants",
        "variant": "variant",
        "event": "events",
    },
    "event": {"refinesEvent": "refines", "parameter": "any", "guard": "where", "witness": "with", "action": "then"},
}
NAMED_BY = {"seesContext": "target", "refinesEvent": "target", "variable": "identifier", "parameter": "identifier"}
FORMULA_IN = {"action": "assignment", "variant": "expression"} | dict.fromkeys(
    ("invariant", "guard", "witness"), "predicate"
)
SHAPES = {"assignment": "x ≔ x + {}", "expression": "x − {}", "predicate": "x ≠ 0 ∧\nx < {}"}


@dataclass
class Part:
    tag: str
    number: int
    name: str
    formula: str = ""
    comment: str = ""
    flag: bool = False
    children: list = field(default_factory=list)

    def walk(self):
        return [self, *(part for child in self.children for part in child.walk())]

    def of(self, tag):
        return [child for child in self.children if child.tag == tag]


class Editor:
    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), count()

    def comment(self):
        return self.random.choice(["", "", "note {}", "two {}\nlines"]).format(next(self.numbers))

    def part(self, tag):
        number = next(self.numbers)
        made = Part(tag, number, f"n{number}", SHAPES.get(FORMULA_IN.get(tag), "").format(number))
        made.comment = "" if NAMED_BY.get(tag) == "target" else self.comment()
        made.children = [self.part(kind) for kind in CLAUSES.get(tag, ()) for _ in range(self.random.randrange(3))]
        return made

    def change(self, parent, tag):
        siblings, choice = parent.of(tag), self.random.choice
        action = choice(["add", "delete", "move", "rename", "comment", "formula", "flag"]) if siblings else "add"
        part = self.part(tag) if action == "add" else choice(siblings)
        if action in ("delete", "move"):
            parent.children.remove(part)
        if action in ("add", "move"):
            parent.children.insert(self.random.randint(0, len(parent.children)), part)
        elif action == "rename":
            part.name = f"n{next(self.numbers)}"
        elif action == "comment" and NAMED_BY.get(tag) != "target":
            part.comment = self.comment()
        elif action == "formula" and part.formula:
            part.formula += " + 1"
        elif action == "flag" and tag in ("invariant", "guard", "event"):
            part.flag = not part.flag

    def edited(self, machine, is_allowed=lambda parent, tag: True):
        machine = copy.deepcopy(machine)
        for _ in range(self.random.randint(1, 5)):
            places = [(p, tag) for p in machine.walk() for tag in CLAUSES.get(p.tag, ()) if is_allowed(p, tag)]
            self.change(*self.random.choice(places))
        return machine

    def text(self, machine):
        case, colon = self.random.choice([str.lower, str.upper]), self.random.choice(["", ":"])

        def gap():
            return self.random.choice([" ", "\n", "\n  ", "\n\n\t"])

        def written(part):
            above = "".join(f"\n// {line}" for line in part.comment.splitlines()) + ("\n" if part.comment else "")
            if part.tag not in CLAUSES:
                label = f"{case('theorem ') * part.flag}@{part.name}{colon} "
                body = label + part.formula if part.formula else part.name
                is_beside = part.formula and part.comment.startswith("note") and self.random.random() < 0.5
                return f"{body} // {part.comment}\n" if is_beside else above + body
            pieces = [f"{above}{case('convergent ') * part.flag}{case(part.tag)} {part.name}"]
            for tag, keyword in CLAUSES[part.tag].items():
                pieces += [case(keyword), *map(written, part.of(tag))] if part.of(tag) else []
            return "".join(piece + gap() for piece in pieces) + case("end")

        return written(machine).replace("\n", self.random.choice(["\n", "\r\n"]))


def xml(part):
    if part.tag == "machine":
        return machine_file(*map(xml, part.children)).replace(
            'version="5"', f'version="5" {CORE}comment="{part.comment.replace(chr(10), "&#10;")}"'
        )
    attributes = {NAMED_BY.get(part.tag, "label"): part.name, "comment": part.comment}
    attributes |= {FORMULA_IN[part.tag]: part.formula} if part.formula else {}
    attributes |= {"convergence": int(part.flag)} if part.tag == "event" else {"theorem": str(part.flag).lower()}
    return element(
        part.tag, f"id{part.number}", *map(xml, part.children), plugin=f'my.data="{part.number}"', **attributes
    )


def meaning(text):
    def visit(part):
        said = {name: value for name, value in part.items() if name.startswith(CORE) and value not in ("", "false")}
        said.pop(CORE + "configuration", None)
        return part.tag, said, [visit(child) for child in sorted(part, key=lambda child: child.tag)]

    return visit(ElementTree.fromstring(text))


def identities(text):
    """Return the id and plug-in data of each element, by its name."""
    by_name = {}
    for parent in ElementTree.fromstring(text).iter():
        assert len({child.get("name") for child in parent}) == len(parent)
        for child in parent:
            name = next(filter(None, (child.get(CORE + key) for key in ("label", "identifier", "target"))))
            by_name[parent.get(CORE + "label"), name] = child.get("name"), child.get("my.data")
    return by_name


class Trial:
    def __init__(self, folder, seed):
        self.editor, self.folder = Editor(seed), folder
        self.machine = self.editor.part("machine")
        self.machine.name = "m"
        self.write_rodin(self.machine)
        self.write_text(self.machine)
        self.bring_in()

    def write_rodin(self, machine):
        saved(self.folder / "rodin", {"m.bum": xml(machine)})

    def write_text(self, machine):
        saved(self.folder / "text", {"m.eventb": self.editor.text(machine)})

    def bring_in(self):
        assert "afresh" not in run("import", self.folder / "rodin", "-o", self.folder / "text")

    def send_out(self, project="rodin"):
        run("export", self.folder / "text", "-o", self.folder / project)
        return text_of(self.folder / project / "m.bum")


SEEDS = range(60)


@pytest.mark.parametrize("seed", SEEDS)
def test_edits_to_the_text_reach_rodin_and_keep_its_ids(tmp_path, seed):
    trial = Trial(tmp_path, seed)
    trial.write_text(edited := trial.editor.edited(trial.machine))
    result = trial.send_out()
    assert meaning(result) == meaning(xml(edited))
    before, after = identities(xml(trial.machine)), identities(result)
    assert {key: after[key] for key in before if key in after} == {key: before[key] for key in before if key in after}


@pytest.mark.parametrize("seed", SEEDS)
def test_edits_in_rodin_reach_the_text(tmp_path, seed):
    trial = Trial(tmp_path, seed)
    trial.write_rodin(edited := trial.editor.edited(trial.machine))
    trial.bring_in()
    assert trial.send_out() == xml(edited)
    assert meaning(trial.send_out("fresh")) == meaning(xml(edited))


@pytest.mark.parametrize("seed", SEEDS)
def test_edits_to_different_clauses_meet_in_either_order(tmp_path, seed):
    trial = Trial(tmp_path, seed)
    mine = set(trial.editor.random.sample(["seesContext", "variable", "invariant", "variant"], 2))
    mine |= set(trial.editor.random.sample(list(CLAUSES["event"]), 2))
    ours = trial.editor.edited(trial.machine, lambda _, tag: tag in mine)
    theirs = trial.editor.edited(trial.machine, lambda _, tag: tag not in (*mine, "event"))
    trial.write_text(ours)
    trial.write_rodin(theirs)
    for step in (trial.bring_in, trial.send_out)[:: 1 if seed % 2 else -1]:
        step()
    for own, other in zip((ours, *ours.of("event")), (theirs, *theirs.of("event")), strict=True):
        own.children = [c for c in own.children if c.tag in (*mine, "event")]
        own.children += [c for c in other.children if c.tag not in (*mine, "event")]
    settled = contents(tmp_path)
    trial.bring_in()
    assert meaning(trial.send_out()) == meaning(xml(ours))
    assert {name: data for name, data in contents(tmp_path).items() if "json" not in name}.items() <= settled.items()
    assert meaning(trial.send_out("fresh")) == meaning(xml(ours))


def facts(machine):
    def visit(part, place):
        said = {"tag": part.tag, "formula": part.formula, "comment": part.comment, "flag": part.flag}
        yield from ((place, what, value) for what, value in said.items())
        yield from (fact for child in part.children for fact in visit(child, (*place, child.name)))

    return set(visit(machine, ()))


def read(written):
    def value(*names):
        return next(filter(None, (written.get(CORE + name) for name in names)), "")

    tag = written.tag.removeprefix(CORE).removesuffix("File")
    flag = value("theorem") == "true" or value("convergence") == "1"
    name, formula = value("label", "identifier", "target"), value(*SHAPES)
    return Part(tag, 0, name, formula, value("comment"), flag, list(map(read, written)))


@pytest.mark.parametrize("seed", SEEDS)
def test_any_edits_on_both_sides_are_all_kept_or_nothing_is_written(tmp_path, seed):
    trial = Trial(tmp_path, seed)
    ours, theirs = trial.editor.edited(trial.machine), trial.editor.edited(trial.machine)
    trial.write_text(ours)
    trial.write_rodin(theirs)
    before = contents(tmp_path)
    if export_texts([str(tmp_path / "text")], str(tmp_path / "rodin"), False).plan.conflicts:
        run("import", tmp_path / "rodin", "-o", tmp_path / "text", code=1)
        assert contents(tmp_path) == before
        return
    trial.bring_in()
    old, one, other = map(facts, (trial.machine, ours, theirs))
    assert facts(read(ElementTree.fromstring(trial.send_out()))) == (one & other) | ((one | other) - old)
    assert meaning(trial.send_out("fresh")) == meaning(trial.send_out())
