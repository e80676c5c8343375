"""Shows a fix as a diff, and writes it to the model's files, for the commands `fix` and `invariants`."""

from difflib import unified_diff
from io import StringIO

from obligato.cli.errors import unwritable
from obligato.cli.report import Report, ReportedFix
from obligato.core import files
from obligato.core.project import Project
from obligato.core.source import Source
from obligato.repair.protocol import Fix
from obligato.verify.repairs import Target


def describe_fix(report: Report, project: Project, target: Target | None, fix: Fix, applied: bool) -> ReportedFix:
    """Return the fix with its unified diff. `project` holds the text before the fix."""
    lines: list[str] = []
    for old, new in _changed_sources(project, fix):
        lines += unified_diff(_lines(old), _lines(new), report.display_path(old.path), report.display_path(new.path))
    diff = "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
    return ReportedFix(target, fix, diff, applied)


def write_fix(report: Report, project: Project, fix: Fix) -> bool:
    """Write the fix to disk, and return whether that worked. Add a failure to the report."""
    try:
        files.replace_all((old.path, old.text, new.text) for old, new in _changed_sources(project, fix))
    except OSError as error:
        path = error.filename if error.filename in project.sources else fix.proposal.edits[0].location.path
        report.loaded.problems.append(unwritable(path, error))
        return False
    return True


def _changed_sources(project: Project, fix: Fix) -> list[tuple[Source, Source]]:
    """Return the old and the new text of each file that the fix changes."""
    after = project.edited(fix.proposal.edits).sources
    return [(old, after[path]) for path, old in project.sources.items() if old != after[path]]


def _lines(source: Source) -> list[str]:
    """Split the text at line feeds only, as `patch` does, and keep the line ends."""
    return StringIO(source.text, newline="\n").readlines()
