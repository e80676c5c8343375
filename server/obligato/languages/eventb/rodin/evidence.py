"""Finds out whether Rodin has proved an obligation, from the proof files or the record among a project's sources."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from obligato.core.codes import Code
from obligato.core.problems import Problem, Severity
from obligato.core.project import Project
from obligato.core.source import Source
from obligato.languages.eventb.checks.obligations.obligation import Obligation
from obligato.languages.eventb.rodin.proofs import Proofs, read_proofs
from obligato.languages.eventb.rodin.record import RECORD_NAME, BadRecord, read_record, record_beside
from obligato.languages.eventb.syntax.components import CAMILLEX_EXTENSIONS, ComponentSyntax
from obligato.languages.eventb.syntax.reader import XML_EXTENSIONS
from obligato.languages.eventb.syntax.rodin import PROOF_EXTENSIONS
from obligato.languages.eventb.syntax.xml_tree import XmlError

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
    record = project.sources.get(record_beside(path))
    return (record,) if record else ()


def _proofs_of(component: ComponentSyntax, evidence: Evidence) -> Proofs:
    """Return the component's proofs. Evidence that cannot be read gives none."""
    with suppress(XmlError, BadRecord):
        if evidence and evidence[0].path.lower().endswith(PROOF_EXTENSIONS):
            return read_proofs(*evidence)
        if evidence and (entry := read_record(evidence[0].text).get(component.name.text)):
            return entry.proofs
    return Proofs()


def rodin_proof(evidence: Evidence, obligation: Obligation) -> str:
    """Return the reason to call the obligation imported, or an empty string if Rodin has no proof of it."""
    is_proved = _proofs_of(obligation.component.syntax, evidence).cover(obligation.name, obligation.sequent)
    return "not proved here, but Rodin holds a proof of this sequent" if is_proved else ""


def record_problems(components: Iterable[ComponentSyntax], project: Project) -> Iterator[Problem]:
    """Yield a warning for each record that cannot be read, on the first component beside it, where it is seen."""
    texts = [component for component in components if not component.extent.path.lower().endswith(XML_EXTENSIONS)]
    for path, component in {record_beside(part.extent.path): part for part in reversed(texts)}.items():
        reason = f"{RECORD_NAME} cannot be read" if path in project.companions else ""
        try:
            if path in project.sources:
                read_record(project.sources[path].text)
        except BadRecord as error:
            reason = str(error)
        if reason:
            message = f"Rodin's proofs are not used, because {reason}"
            yield Problem(Code.RODIN_RECORD, component.name.location, message, Severity.WARNING)
