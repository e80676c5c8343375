"""Finds out whether Rodin has proved an obligation, from the proof files or the record among a project's sources."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from obligato.core.codes import Code
from obligato.core.lazy import lazy_module
from obligato.core.problems import Problem, Severity
from obligato.core.project import Project
from obligato.core.source import Source
from obligato.languages.eventb.checks.obligations.obligation import Obligation
from obligato.languages.eventb.rodin.companions import RECORD_NAME, record_beside
from obligato.languages.eventb.syntax.components import CAMILLEX_EXTENSIONS, PROOF_EXTENSIONS, ComponentSyntax
from obligato.languages.eventb.syntax.reader import XML_EXTENSIONS

if TYPE_CHECKING:
    from obligato.languages.eventb.rodin import proofs, record
    from obligato.languages.eventb.syntax import xml_tree
else:
    proofs = lazy_module("obligato.languages.eventb.rodin.proofs")
    record = lazy_module("obligato.languages.eventb.rodin.record")
    xml_tree = lazy_module("obligato.languages.eventb.syntax.xml_tree")

Evidence = tuple[Source, ...]
"""The evidence for a component is the files that may hold Rodin's proofs of it."""


def proof_files(path: str, sources: Mapping[str, Source]) -> tuple[Source, Source] | None:
    """Return the .bpo and .bps files of a Rodin component, if it has both."""
    stem = os.path.splitext(path)[0]
    obligations, statuses = (sources.get(stem + e) or sources.get(stem + e.upper()) for e in PROOF_EXTENSIONS)
    return (obligations, statuses) if obligations and statuses else None


def evidence_for(path: str, project: Project) -> Evidence:
    if path.lower().endswith(XML_EXTENSIONS):
        return proof_files(path, project.sources) or ()
    if path.lower().endswith(CAMILLEX_EXTENSIONS) and (files := proof_files(path, project.sources)):
        return files
    record_file = project.sources.get(record_beside(path))
    return (record_file,) if record_file else ()


def _is_covered(obligation: Obligation, evidence: Evidence) -> bool:
    """Return whether the evidence has a proof of the obligation. Evidence that cannot be read has none."""
    with suppress(xml_tree.XmlError, record.BadRecord):
        if evidence[0].path.lower().endswith(PROOF_EXTENSIONS):
            return proofs.read_proofs(*evidence).cover(obligation.name, obligation.sequent)
        if entry := record.read_record(evidence[0].text).get(obligation.component.syntax.name.text):
            return entry.proofs.cover(obligation.name, obligation.sequent)
    return False


def rodin_proof(evidence: Evidence, obligation: Obligation) -> str:
    """Return the reason to call the obligation imported, or an empty string if Rodin has no proof of it."""
    if evidence and _is_covered(obligation, evidence):
        return "not proved here, but Rodin holds a proof of this sequent"
    return ""


def record_problems(components: Iterable[ComponentSyntax], project: Project) -> Iterator[Problem]:
    """Yield a warning for each record that cannot be read, on the first component beside it, where it is seen."""
    texts = [component for component in components if not component.extent.path.lower().endswith(XML_EXTENSIONS)]
    for path, component in {record_beside(part.extent.path): part for part in reversed(texts)}.items():
        reason = f"{RECORD_NAME} cannot be read" if path in project.companions else ""
        try:
            if path in project.sources:
                record.read_record(project.sources[path].text)
        except record.BadRecord as error:
            reason = str(error)
        if reason:
            message = f"Rodin's proofs are not used, because {reason}"
            yield Problem(Code.RODIN_RECORD, component.name.location, message, Severity.WARNING)
