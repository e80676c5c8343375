"""Implements `obligato invariants`. With `--write`, it adds the proved invariants to the model's files."""

import argparse

from obligato.cli.commands.check import analyse
from obligato.cli.commands.patches import describe_fix, write_fix
from obligato.cli.report import Report
from obligato.executor.scheduler import Scheduler
from obligato.verify.boundary import Boundary
from obligato.verify.repairs import FixFinder
from obligato.verify.verification import Verification


async def invariants(options: argparse.Namespace, scheduler: Scheduler) -> Report:
    report = analyse(options, scheduler)
    report.only = []
    report.conjectures = []
    for verification in report.verifications:
        for path in verification.project.given:
            discoveries = await FixFinder(verification, Boundary(options.paths)).invariants(path, options.bad)
            report.conjectures += discoveries.conjectures
            report.remarks += [remark for remark in discoveries.remarks if remark not in report.remarks]
            fix = discoveries.fix
            if not options.write or not fix:
                continue
            project = verification.project
            if not fix.is_automatic:
                report.fixes.append(describe_fix(report, project, None, fix, applied=False))
            elif write_fix(report, project, fix):
                report.fixes.append(describe_fix(report, project, None, fix, applied=True))
                # Go on from the edited text, so that a refinement does not repeat what its abstraction states.
                verification = Verification(verification.language, project.edited(fix.proposal.edits), scheduler)
    return report
