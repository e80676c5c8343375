"""Small Rodin projects, and the commands run on them in this process."""

import io
from contextlib import redirect_stdout
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

from obligato.cli.main import main
from obligato.core.project import Options
from obligato.project.loading import load

CORE = "org.eventb.core."
RECORD = "obligato-rodin.json"


def element(tag, identity, *children, plugin="", **attributes):
    written = "".join(f" {CORE}{name}={quoteattr(str(value))}" for name, value in attributes.items())
    plugin_data = f" {plugin}" if plugin else ""
    opening = f"<{CORE}{tag} name={quoteattr(identity)}{plugin_data}{written}"
    return "\n".join([f"{opening}>", *children, f"</{CORE}{tag}>"]) if children else f"{opening}/>"


def document(tag, *children, attributes=""):
    return "\n".join(
        ['<?xml version="1.0" encoding="UTF-8"?>', f"<{CORE}{tag}{attributes}>", *children, f"</{CORE}{tag}>", ""]
    )


def context_file(*children):
    return document("contextFile", *children, attributes=f' {CORE}configuration="{CORE}fwd" version="3"')


def machine_file(*children):
    attributes = f' {CORE}configuration="{CORE}fwd;de.prob.units.mchBase" version="5"'
    return document("machineFile", *children, attributes=attributes)


def event(identity, label, *children, convergence=0, extended="false", **more):
    return element("event", identity, *children, convergence=convergence, extended=extended, label=label, **more)


TANK = {
    "limits.buc": context_file(
        element("constant", "'", identifier="top", comment="In litres."),
        element("axiom", "(", label="axm1", predicate="top ∈ ℕ1"),
    ),
    "tank.bum": machine_file(
        event("e1", "INITIALISATION", element("action", "'", assignment="level ≔ 0", label="act1")),
        element("seesContext", "s", target="limits"),
        element("variable", "v", identifier="level", plugin='de.prob.units.unitPragmaAttribute="l"'),
        element("invariant", "i1", label="inv1", predicate="level ∈ ℕ"),
        element("invariant", "i2", label="inv2", predicate="level ≤ top", comment="SAF-1\nIt never overflows."),
        event(
            "e2",
            "fill",
            element("action", "a", assignment="level ≔ level + 1", label="act1"),
            element("guard", "g", label="grd1", predicate="level < top", plugin='ch.ethz.note="kept"'),
            '<org.eventb.emf.diagram name="d"><org.eventb.emf.box name="b"/></org.eventb.emf.diagram>',
            comment="One litre",
        ),
        event("e3", "drain", element("action", "a", assignment="level ≔ 0", label="act1")),
    ),
    "tank.bpr": "<proofs/>",
}


def saved(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def text_of(path):
    return path.read_bytes().decode()


def edit(path, old, new):
    assert text_of(path).count(old) == 1, text_of(path)
    path.write_bytes(text_of(path).replace(old, new).encode())


def run(*arguments, code=0):
    with redirect_stdout(io.StringIO()) as output:
        result = main(list(map(str, arguments)))
    assert result == code, output.getvalue()
    return output.getvalue()


def analysed(path):
    ((language, project),) = load([str(path)], Options()).projects
    return language.analyse(project)


def sequents(path):
    analysis = analysed(path)
    assert [problem.message for problem in analysis.problems if problem.is_error] == []
    return {(check.component, check.name): check.sequent.key for check in analysis.checks}


def values(path, attribute):
    """Return the values of an attribute, as an XML reader other than Obligato's sees them."""
    attributes = (part.get(CORE + attribute) for part in ElementTree.parse(path).iter())
    return [value for value in attributes if value is not None]


class Pair:
    """A Rodin project, and the text that was imported from it."""

    def __init__(self, folder, files=TANK):
        self.rodin, self.text = saved(folder / "rodin", files), folder / "text"
        self.xml, self.model = self.rodin / "tank.bum", self.text / "tank.eventb"
        self.report = self.bring_in()

    def bring_in(self, *more, code=0):
        return run("import", self.rodin, "-o", self.text, *more, code=code)

    def send_out(self, *more, code=0):
        return run("export", self.text, "-o", self.rodin, *more, code=code)
