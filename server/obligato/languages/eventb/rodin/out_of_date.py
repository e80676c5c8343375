"""Warns of a generated Rodin file that no longer says what its CamilleX source says. Only one of the two is checked."""

from collections.abc import Hashable, Iterator
from os.path import basename

from obligato.core.codes import Code
from obligato.core.problems import Problem, Severity
from obligato.core.project import Project
from obligato.core.source import Location, Span
from obligato.languages.eventb.rodin.generated import Pair, pairs_in
from obligato.languages.eventb.rodin.side import Side
from obligato.languages.eventb.rodin.tree import Node, keyed
from obligato.languages.eventb.semantics.linker import Linker
from obligato.languages.eventb.syntax.reader import read_file


def out_of_date_warnings(project: Project, linker: Linker) -> Iterator[Problem]:
    """Yield a warning for each such file that is given, or that is checked in the place of its source."""
    pairs = pairs_in(project)
    given, checked = set(project.given), {unit.path for unit in linker.checked}
    relevant = [pair for pair in pairs if pair.generated in given or pair.generated in checked]
    if not relevant:
        return
    texts = Side({pair.source: project.sources[pair.source] for pair in pairs}, linker.cache)
    xml = Side({pair.generated: project.sources[pair.generated] for pair in relevant}, linker.cache)
    for pair in relevant:
        if difference := _difference(pair, texts, xml):
            shown_in = pair.generated if pair.generated in given else linker.project.given[0]
            components = read_file(project.sources[shown_in], linker.cache).components
            location = components[0].name.location if components else Location(shown_in, Span(0, 0))
            message = (
                f"{basename(pair.generated)} does not match {basename(pair.source)}, from which it is generated: "
                f"{difference}. Only {basename(pair.used)} is checked, so build the project again in Rodin"
            )
            yield Problem(Code.OUT_OF_DATE, location, message, Severity.WARNING)


def _difference(pair: Pair, texts: Side, xml: Side) -> str:
    """Return the first way in which the two files differ, or an empty string. Comments and layout do not count."""
    if texts.problems_in(pair.source):
        # If the source is the one that is checked, its errors fail the run.
        return "" if pair.reads_source else "the source cannot be read, so it may say more"
    if xml.problems_in(pair.generated):
        return "the generated file cannot be read"
    name = xml.components_in(pair.generated)[0].name.text
    written, generated = texts.node(pair.source, name), xml.node(pair.generated, name)
    if not written or not generated:
        return f"the source does not define {name}"
    return _difference_within(written, generated)


def _difference_within(written: Node, generated: Node) -> str:
    if _content(written) != _content(generated):
        return f"they differ in the {written.kind.noun} '{written.name}'"
    ours, theirs = keyed(written.children), keyed(generated.children)
    for key, node in (ours | theirs).items():
        if key not in ours or key not in theirs:
            owner = "the source" if key in ours else "the generated file"
            return f"only {owner} has the {node.kind.noun} '{node.name}' in '{written.name}'"
        if difference := _difference_within(ours[key], theirs[key]):
            return difference
    # The order of predicates decides what each may assume.
    orders = [[key for key, node in nodes.items() if node.kind.formula_attribute] for nodes in (ours, theirs)]
    return f"they order the elements of '{written.name}' differently" if orders[0] != orders[1] else ""


def _content(node: Node) -> Hashable:
    return node.kind, node.words, node.theorem, node.convergence, node.extended
