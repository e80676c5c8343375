"""Runs a command on files, and prints its report."""

import argparse
import asyncio

from obligato.cli.checking import check
from obligato.cli.exit_codes import ExitCode
from obligato.cli.fixing import fix, invariants
from obligato.cli.json_output import print_json
from obligato.cli.sarif_output import print_sarif
from obligato.cli.text_output import print_text
from obligato.workspace.workers import Workers, poll_briskly

PRINTERS = {"text": print_text, "json": print_json, "sarif": print_sarif}
COMMANDS = {"check": check, "fix": fix, "invariants": invariants}


def execute(options: argparse.Namespace) -> ExitCode:
    poll_briskly()
    workers = Workers(options.jobs, options.timeout)
    try:
        if not options.static:
            workers.start()
        report = asyncio.run(COMMANDS[options.command](options, workers))
    finally:
        workers.close()
    PRINTERS[options.format](report)
    return report.exit_code
