"""Carries out one synthesis, from the questions to the check of the files that it leaves."""

from dataclasses import replace
from importlib import import_module
from pathlib import PurePath
from typing import NamedTuple

from obligato.core.project import Options
from obligato.executor.scheduler import Scheduler
from obligato.languages.api import Language
from obligato.llm.client import Client
from obligato.llm.idleness import is_shown_to_act
from obligato.llm.pipelines.questions import User, clarify
from obligato.llm.pipelines.store import RunFolder, RunFolderError
from obligato.llm.pipelines.synthesis_run import SynthesisRun
from obligato.requirements.coverage import Coverage, coverage
from obligato.requirements.document import Document
from obligato.verify.verification import Verification

_PIPELINES = {
    "eventb": "obligato.llm.pipelines.eventb",
    "uclid": "obligato.llm.pipelines.uclid",
    "pat": "obligato.llm.pipelines.csp",
}
"""This has the module for each language. Only the one that a run needs is imported."""


class SynthesisRequest(NamedTuple):
    """Says what the user has asked to have synthesised."""

    path: str
    """This is the path of the requirements document."""
    document: Document
    language: Language
    folder: str


class Synthesis(NamedTuple):
    verification: Verification
    """This is a fresh verification of the files as they are left."""
    coverage: Coverage
    account: list[str]
    is_accepted: bool
    """The run is finished, its model is shown to do something, and each requirement is fulfilled."""


async def synthesise(
    client: Client, request: SynthesisRequest, scheduler: Scheduler, options: Options, user: User | None
) -> Synthesis:
    """Write a model that meets the requirements. Raises RunFolderError if the folder cannot be used at all."""
    language, document = request.language, request.document
    store = RunFolder(request.folder, language.name, PurePath(request.path).stem, document)
    synthesis_run = SynthesisRun(client, language, document, store, scheduler, replace(options, smoke=True))
    pipeline = import_module(_PIPELINES[language.name])
    try:
        is_finished = await clarify(synthesis_run, user) and await pipeline.synthesise(synthesis_run)
    except RunFolderError as error:
        is_finished = False
        synthesis_run.account.append(str(error))
    if not is_finished:
        synthesis_run.account.append("The run is not finished. The same command goes on from here.")
    verification = Verification(language, synthesis_run.project(), scheduler)
    await verification.verify()
    acts = is_shown_to_act(verification)
    if not acts:
        synthesis_run.account.append(
            "The model is not accepted: a part of it was not seen to happen, or a property holds for no reason."
        )
    covered = coverage([verification], document.requirements)
    return Synthesis(verification, covered, synthesis_run.account, is_finished and acts and covered.is_complete)
