"""Takes every Event-B model of a corpus through `import` and `export`, and says what was lost.

    rodin_round_trip.py CORPUS [NAME…]

CORPUS holds Rodin projects, in any folder with .bum or .buc files, and text models, in the folders two below `text/`.
"""

import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from obligato.core.project import Options
from obligato.executor.runtime import raise_limits
from obligato.languages.eventb.rodin.disk_exchange import export_texts, import_projects
from obligato.project.loading import load

CORE = "org.eventb.core."
TEXT_SUFFIXES = (".eventb", ".bumx", ".bucx")


class Loss(Exception):
    pass


def expect_same(what, before, after):
    if before != after:
        differing = [key for key in {**before, **after} if before.get(key) != after.get(key)]
        raise Loss(f"{what}: {len(differing)} differ, such as {differing[0]}")


def settled(outcome):
    if problems := outcome.plan.errors + outcome.plan.conflicts:
        raise Loss(f"{problems[0].location.path}: {problems[0].message}")


def bring_in(project, folder):
    for outcome in import_projects(str(project), str(folder), False):
        settled(outcome)
    return folder


def send_out(folder, project):
    settled(export_texts([str(folder)], str(project), False))
    return project


def analysed(folder):
    ((language, project),) = load([str(folder)], Options()).projects
    return language.analyse(project)


def sequents(analysis):
    return {(check.component, check.name): check.sequent.key for check in analysis.checks}


def imported(analysis):
    return {(check.component, check.name): True for check in analysis.checks if check.imported}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def rodin_files(folder, *suffixes):
    """By another XML reader than Obligato's."""
    return {path.stem: ElementTree.parse(path).getroot() for path in folder.iterdir() if path.suffix in suffixes}


def labels_and_comments(folder):
    found = {}

    def visit(element, place):
        lines = [line.split() for line in element.get(CORE + "comment", "").strip().splitlines()]
        found[place] = lines, element.get(CORE + "label", "vrn" * (element.tag == CORE + "variant"))
        counts = Counter()
        for child in element:
            counts[child.tag] += 1
            visit(child, (*place, child.tag.removeprefix(CORE), counts[child.tag]))

    for name, root in rodin_files(folder, ".bum", ".buc").items():
        visit(root, (name,))
    return found


def discharged(folder):
    return sum(
        int(status.get(CORE + "confidence")) > 500 and status.get(CORE + "psBroken") != "true"
        for root in rodin_files(folder, ".bps").values()
        for status in root
    )


def comment_words(analysis):
    comments = (comment for path in analysis.project.given for comment in analysis.linker.file_at(path).comments)
    return Counter(word for comment in comments for word in comment.text.split())


def from_rodin(project, scratch):
    copy = shutil.copytree(project, scratch / "copy", copy_function=shutil.copyfile)
    text = bring_in(project, scratch / "text")
    written = contents(text)
    expect_same("a second import", written, contents(bring_in(project, text)))
    expect_same("an export with no edit", contents(project), contents(send_out(text, copy)))
    fresh = send_out(text, scratch / "fresh")
    original, as_text = analysed(project), analysed(text)
    expect_same("obligations of the text", sequents(original), sequents(as_text))
    expect_same("obligations of the new project", sequents(original), sequents(analysed(fresh)))
    expect_same("labels and comments", kept := labels_and_comments(project), labels_and_comments(fresh))
    expect_same("proofs on record", imported(original), imported(as_text))
    return {
        "Rodin projects": 1,
        "obligations": len(original.checks),
        "labels": sum(bool(label) for _, label in kept.values()),
        "comments": sum(bool(lines) for lines, _ in kept.values()),
        "discharged in Rodin": discharged(project),
        "matched": len(imported(as_text)),
    }


def from_text(model, scratch):
    (text := scratch / "text").mkdir()
    for path in model.iterdir():
        shutil.copyfile(path, text / (path.name if path.suffix in TEXT_SUFFIXES else f"{path.name}.eventb"))
    project = send_out(text, scratch / "rodin")
    original, back = analysed(text), analysed(bring_in(project, scratch / "back"))
    expect_same("obligations of the project", sequents(original), sequents(analysed(project)))
    expect_same("obligations of the new text", sequents(original), sequents(back))
    expect_same("words of comments", comment_words(original), comment_words(back))
    before = {name: data for name, data in contents(text).items() if name.endswith(TEXT_SUFFIXES)}
    after = contents(bring_in(project, text))
    expect_same("an import with no edit", before, {name: after[name] for name in after if name.endswith(TEXT_SUFFIXES)})
    return {"text models": 1, "obligations in text": len(original.checks)}


def main(corpus, *names):
    raise_limits()
    root, totals, failures = Path(corpus).resolve(), Counter(), 0
    trips = [(from_rodin, folder) for folder in sorted({path.parent for path in root.rglob("*.bu[mc]")})]
    trips += [(from_text, folder) for folder in sorted(root.glob("text/*/*")) if folder.is_dir()]
    for trip, folder in trips:
        if not names or folder.name in names:
            with tempfile.TemporaryDirectory() as scratch:
                try:
                    totals.update(figures := trip(folder, Path(scratch)))
                    print(folder.relative_to(root), *(f"{n} {what}," for what, n in list(figures.items())[1:]), "kept")
                except Loss as loss:
                    failures += 1
                    print(folder.relative_to(root), "FAILED", loss)
    print(*(f"{number} {what};" for what, number in totals.items()), f"{failures} failed")
    return bool(failures or not totals)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
