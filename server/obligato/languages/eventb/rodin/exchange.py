"""Plans an import or an export: which files get which text, and what stands in the way. It writes no file.

It merges three ways. A record beside the text (obligato-rodin.json) keeps, for each component and each Rodin project,
the base: what both sides last agreed on. The key of a project in the record is its path from there.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count

from obligato.core.codes import Code
from obligato.core.exchanges import Plan
from obligato.core.memo import Cache
from obligato.core.messages import counted
from obligato.core.problems import Note, Problem
from obligato.core.source import Location, Source, Span
from obligato.languages.eventb.rodin.companions import record_beside
from obligato.languages.eventb.rodin.evidence import proof_files
from obligato.languages.eventb.rodin.leftovers import left_behind
from obligato.languages.eventb.rodin.merge import Base, distance, merge
from obligato.languages.eventb.rodin.proofs import read_proofs
from obligato.languages.eventb.rodin.record import (
    LAST_IMPORT,
    BadRecord,
    Entry,
    read_record,
    record_text,
)
from obligato.languages.eventb.rodin.rejections import refusals, static_warnings
from obligato.languages.eventb.rodin.side import Side
from obligato.languages.eventb.rodin.tree import MACHINE, Node
from obligato.languages.eventb.rodin.writing import Unwritable, as_text, as_xml, syntax_errors
from obligato.languages.eventb.syntax.reader import XML_EXTENSIONS
from obligato.languages.eventb.syntax.rodin_format import CORE, NEWEST_VERSIONS
from obligato.languages.eventb.syntax.xml_tree import XmlError, index_xml

TEXT_EXTENSIONS = (".eventb", ".bumx", ".bucx")
# Some system refuses these characters, a dot at either end, a space at the end, a device's name, or a very long name.
_NOT_A_FILE_NAME = re.compile(r'[/\\:*?"<>|\x00-\x1f]|\A\.|[. ]\Z|\A(?i:con|prn|aux|nul|com\d|lpt\d)\Z|.{200}')


@dataclass(frozen=True)
class RodinProject:
    folder: str
    sources: Mapping[str, Source]
    """These are its components, and their .bpo and .bps files if those are wanted."""
    other_files: Sequence[str] = ()
    is_zipped: bool = False


@dataclass(frozen=True)
class Texts:
    sources: Mapping[str, Source]
    """These are the given files and the other texts in their folders."""
    given: Sequence[str]
    records: Mapping[str, Source]


def record_key_of(project: RodinProject, folder: str) -> str:
    """Return what the record in that folder calls the project."""
    try:
        return os.path.relpath(project.folder, folder).replace(os.sep, "/")
    except ValueError:  # It is on another drive.
        return os.path.basename(project.folder)


class Exchange:
    """This holds the two sides and the records, and does what an import and an export have in common."""

    def __init__(self, texts: Texts, project: RodinProject, force: bool) -> None:
        self.texts = texts
        self.project = project
        self.force = force
        self.plan = Plan()
        cache = Cache()
        self.text = Side(texts.sources, cache)
        self.rodin = Side(
            {p: source for p, source in project.sources.items() if p.lower().endswith(XML_EXTENSIONS)}, cache
        )
        self.text_definitions = self.definitions_in(self.text, texts.given, is_xml=False)
        self.rodin_definitions = self.definitions_in(self.rodin, self.rodin.sources, is_xml=True)
        self.records: dict[str, dict[str, Entry]] = {}
        for path, source in texts.records.items():
            try:
                self.records[path] = dict(read_record(source.text))
            except BadRecord as error:
                self.refuse(Code.RODIN_RECORD, Location(path, Span(error.offset, error.offset)), str(error))
        self.records_as_read = {path: dict(record) for path, record in self.records.items()}
        """These are the records as they were read, while `records` is updated as the plan is made."""

    def refuse(self, code: Code, location: Location, message: str, *related: Note) -> None:
        self.plan.errors.append(Problem(code, location, message, related=related))

    def definitions_in(self, side: Side, paths: Iterable[str], is_xml: bool) -> dict[str, Location]:
        """Return where each component in the files is defined, and refuse the files that cannot be exchanged."""
        definitions: dict[str, Location] = {}
        for path in paths:
            if problems := side.problems_in(path):
                self.plan.errors += problems
            elif side.file_at(path).is_xml != is_xml:
                self.refuse(Code.UNSUPPORTED, Location(path, Span(0, 0)), "this is Rodin's XML, not Event-B text")
            else:
                for name, location in (component.name for component in side.components_in(path)):
                    first = definitions.setdefault(name, location)
                    if first != location:
                        note = Note(first, "it is first defined here")
                        self.refuse(Code.DUPLICATE_COMPONENT, location, f"'{name}' is defined twice", note)
                if is_xml:
                    self.refuse_old_format(side.sources[path])
        return definitions

    def refuse_old_format(self, source: Source) -> None:
        root = index_xml(source).root
        version, newest = root.attributes("version").get(""), NEWEST_VERSIONS[root.tag.removeprefix(CORE)]
        if version and version.text != str(newest):
            message = f"this file has format version {version.text}, not {newest}: let Rodin 3 upgrade the project"
            self.refuse(Code.UNSUPPORTED, version.location, message)

    def nodes(self, name: str) -> tuple[Node | None, Node | None]:
        """Return the component as the text has it and as Rodin has it."""
        text, rodin = self.text_definitions.get(name), self.rodin_definitions.get(name)
        text_node = self.text.node(text.path, name) if text else None
        rodin_node = self.rodin.node(rodin.path, name) if rodin else None
        return text_node, rodin_node

    def entry(self, text_path: str, name: str) -> Entry:
        return self.records.get(record_beside(text_path), {}).get(name, Entry())

    def record_key(self, text_path: str) -> str:
        """Return what the record beside the text calls this project. A zip has no lasting path of its own."""
        return LAST_IMPORT if self.project.is_zipped else record_key_of(self.project, os.path.dirname(text_path))

    def bases(self, text_path: str, rodin: Node) -> list[Base]:
        """Return the recorded states of the component that a merge may start from.

        A project at a path that is not on record may have been copied or moved, so the bases most like it are used.
        """
        known = self.entry(text_path, rodin.name).bases
        if not self.project.is_zipped and self.record_key(text_path) in known:
            return [known[self.record_key(text_path)]]
        distances = {base: distance(base.elements, rodin.fingerprint) for _, base in sorted(known.items())}
        return [base for base in distances if distances[base] == min(distances.values())]

    def remember(self, text_path: str, name: str, entry: Entry) -> None:
        self.records.setdefault(record_beside(text_path), {})[name] = entry

    def merged(self, source: Node, destination: Node, bases: Sequence[Base], is_export: bool) -> Node | None:
        """Return the merged component, or None after adding its conflicts to the plan."""
        if source.kind != destination.kind:
            message = f"{source.name} is a {destination.kind.noun} here and a {source.kind.noun} on the other side"
            self.plan.conflicts.append(
                Problem(Code.CONFLICT, destination.name_location, f"{message}: delete or rename one")
            )
            return None
        component, conflicts = merge(bases, source, destination, is_export)
        if self.force or not conflicts:
            return component
        self.plan.conflicts += (Problem(Code.CONFLICT, node.name_location, message) for node, message in conflicts)
        return None

    def stays_deleted(self, source: Node, base: Base | None, where: str) -> bool:
        """Return whether a component that the destination lacks was deleted there, and if so report it."""
        if not base or self.force:
            return False
        if base.elements == source.fingerprint:
            self.plan.remarks.append(
                f"{source.name} was deleted {where}: delete it here too, or restore it with --force"
            )
        else:
            message = f"{source.name} was changed here, and deleted {where}"
            self.plan.conflicts.append(Problem(Code.CONFLICT, source.name_location, message))
        return True

    def finished(self) -> Plan:
        changed = {path: record for path, record in self.records.items() if record != self.records_as_read.get(path)}
        self.plan.records = {path: record_text(record) for path, record in changed.items()}
        return self.plan


class Import(Exchange):
    def planned(self, folder: str, taken: Iterable[str]) -> Plan:
        """Return the plan for an import into the folder. `taken` has the names of the files that are in it."""
        if self.plan.errors:
            return self.plan
        self.plan.remarks += left_behind(self.rodin.sources.values(), self.project.other_files)
        self.plan.components = len(self.rodin_definitions)
        names = {name.casefold() for name in taken}
        # Edits to later components of a file can move a conflict. So conflicts are dropped at first, and are found
        # again once all the edits are made.
        disputed = []
        for name in self.rodin.in_dependency_order(self.rodin_definitions):
            definition = self.text_definitions.get(name)
            path = definition.path if definition else os.path.join(folder, _free_name(name, names))
            try:
                self._import_component(name, path)
            except Unwritable as error:
                self.plan.errors.append(error.problem)
            if self.plan.conflicts:
                disputed.append((name, path))
            self.plan.conflicts.clear()
        if not self.plan.errors:
            for name, path in disputed:
                self._import_component(name, path)
        for name, definition in self.text_definitions.items():
            if (
                name not in self.rodin_definitions
                and self.record_key(definition.path) in self.entry(definition.path, name).bases
            ):
                self.plan.remarks.append(
                    f"{name} is no longer in the Rodin project: delete its text if it is not wanted"
                )
        return self.finished()

    def _import_component(self, name: str, path: str) -> None:
        text, rodin = self.nodes(name)
        entry = self.entry(path, name)
        assert rodin
        if text:
            wanted = self.merged(rodin, text, self.bases(path, rodin), is_export=False)
        else:
            # An empty folder is a fresh start, and not a deletion of every component.
            base = next(iter(self.bases(path, rodin)), None) if self.text_definitions else None
            wanted = None if self.stays_deleted(rodin, base, "from the text") else rodin
        if not wanted:
            return
        if not text or not text.says_the_same_as(wanted):
            source, is_laid_out_afresh = as_text(self.text, path, text, wanted)
            self.text = self.text.with_source(source)
            self.plan.models[path] = source.text
            if is_laid_out_afresh:
                self.plan.remarks.append(f"{name} had to be laid out afresh; its comments are kept")
        bases = {**entry.bases, **dict.fromkeys((self.record_key(path), LAST_IMPORT), Base.of(rodin))}
        self.remember(path, name, self._with_proofs(replace(entry, bases=bases), rodin))

    def _with_proofs(self, entry: Entry, rodin: Node) -> Entry:
        """Return the entry with the project's proofs of the component, or unchanged if those cannot be read.

        Teams often do not commit .bpo and .bps files. A recorded proof names its sequent, so it cannot go stale.
        """
        files = proof_files(rodin.location.path, self.project.sources)
        if not files:
            return entry
        try:
            proofs = read_proofs(*files)
        except XmlError as error:
            self.plan.remarks.append(f"the proofs of {rodin.name} are not read: {error.message}")
            return entry
        if proofs.sequents and proofs != entry.proofs:
            self.plan.remarks.append(f"recorded {counted(len(proofs.sequents), 'proof')} of {rodin.name}")
        return replace(entry, proofs=proofs)


class Export(Exchange):
    def planned(self) -> Plan:
        if self.plan.errors:
            return self.plan
        self.plan.components = len(self.text_definitions)
        before = self.rodin
        for name in self.text.in_dependency_order(self.text_definitions):
            try:
                self._export_component(name, self.text_definitions[name].path)
            except Unwritable as error:
                self.plan.errors.append(error.problem)
        in_text = {part.name.text for path in self.text.sources for part in self.text.components_in(path)}
        for path, record in self.records_as_read.items():
            for name in sorted((record.keys() & self.rodin_definitions.keys()) - in_text):
                if self.record_key(path) in record[name].bases:
                    self.plan.remarks.append(f"{name} is no longer in the text: delete it in Rodin if it is not wanted")
        if self.plan.models and not self.plan.errors:
            texts = {
                name: node
                for name, place in self.text_definitions.items()
                if (node := self.text.node(place.path, name))
            }
            self.plan.warnings += static_warnings(before, self.rodin, texts, self.project.other_files)
        return self.finished()

    def _export_component(self, name: str, text_path: str) -> None:
        text, rodin = self.nodes(name)
        entry, key = self.entry(text_path, name), self.record_key(text_path)
        assert text
        if errors := list(syntax_errors(text, rodin)) or list(refusals(text, rodin)):
            self.plan.errors += errors
            return
        if rodin:
            wanted = self.merged(text, rodin, self.bases(text_path, rodin), is_export=True)
        else:
            # An empty project is a fresh start, and not a deletion of every component.
            base = entry.bases.get(key) if self.rodin_definitions else None
            wanted = None if self.stays_deleted(text, base, "in Rodin") else text
        if not wanted:
            return
        path = rodin.location.path if rodin else self._new_path(text)
        if not path:
            return
        if not rodin or not rodin.says_the_same_as(wanted):
            source = as_xml(self.rodin, path, rodin, wanted).source
            self.rodin = self.rodin.with_source(source)
            self.plan.models[path] = source.text
        if rodin and not wanted.says_the_same_as(text):
            self.plan.remarks.append(f"{name} has changes in Rodin that the text lacks: import to get them")
        # The base is the text and not the merge, so that Rodin's own changes still count as new at the next import.
        self.remember(text_path, name, replace(entry, bases={**entry.bases, key: Base.of(text)}))

    def _new_path(self, component: Node) -> str | None:
        """Return the path for a new Rodin file, or None after refusing the component's name."""
        path = os.path.join(self.project.folder, component.name + (".bum" if component.kind == MACHINE else ".buc"))
        if _NOT_A_FILE_NAME.search(component.name) or not component.name:
            self.refuse(
                Code.INVALID_NAME,
                component.name_location,
                f"'{component.name}' cannot be the name of a file: rename it",
            )
        elif twin := next((other for other in self.rodin.sources if other.casefold() == path.casefold()), None):
            message = f"'{component.name}' differs only in case from {os.path.basename(twin)}: rename one"
            self.refuse(Code.DUPLICATE_COMPONENT, component.name_location, message)
        else:
            return path
        return None


def _free_name(component: str, taken: set[str]) -> str:
    """Return an unused name for a component's text file, and add it to `taken`.

    A text file may have any name, so it gets one that is safe on every system.
    """
    stem = re.sub(r"[^\w -]", "_", component)[:50].strip()
    if not stem or _NOT_A_FILE_NAME.search(stem):
        stem += "_"
    stems = chain([stem], (f"{stem}_{number}" for number in count(2)))
    names = (candidate + TEXT_EXTENSIONS[0] for candidate in stems)
    name = next(name for name in names if name.casefold() not in taken)
    taken.add(name.casefold())
    return name
