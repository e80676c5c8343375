"""Offers generated refinements of a machine as code actions, and adds the one that the user chooses.

A refinement that belongs in a new file is written straight to disk. Any other is applied through the editor.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple
from uuid import uuid4

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core.edits import insertion
from obligato.core.messages import printable
from obligato.core.project import Project
from obligato.core.refinements import Abstraction, Refinement
from obligato.core.source import Span
from obligato.lsp.commands import REFINE, REFINE_BY_LLM, REFINE_KIND
from obligato.lsp.documents import Documents
from obligato.lsp.editor import Editor
from obligato.lsp.views import View
from obligato.verify.additions import Addition, proof_summary_of

# Each refinement is type-checked before it is offered. The rest are offered on the line of their event or variable.
MAX_OFFERS = 12
_MAX_REMEMBERED_OFFERS = 200


class Offer(NamedTuple):
    """Holds a generated refinement, and the means to prove it and to add it to the project."""

    refinement: Refinement
    addition: Addition

    @property
    def title(self) -> str:
        """Return the refinement's title with a small first letter, to follow a colon."""
        title = self.refinement.title
        return title[:1].lower() + title[1:]

    async def proof_summary(self) -> str:
        """Run the refinement's checks, and return a text such as "3 of 4 obligations proved"."""
        return proof_summary_of(self.addition.statuses(await self.addition.verified(self.refinement.text)))


class MachineOffers(NamedTuple):
    machine: Abstraction
    offers: list[Offer]


class Refinements:
    """Generates offers, and remembers the recent ones so that a later request can refer to them by a token."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self._offers: dict[str, Offer] = {}

    def generate(
        self, view: View, project: Project, machine: Abstraction, keys: Sequence[str], name: str = ""
    ) -> list[Offer]:
        """Return an offer for each key that applies to the machine. `name` is the name of the new machine."""
        offers = []
        for key in keys[:MAX_OFFERS]:
            if refinement := machine.refinement(key, name):
                path = machine.home(refinement.name)
                addition = Addition(view.verification.language, project, self.editor.state.scheduler, path)
                offers.append(Offer(refinement, addition))
        return offers

    def remember(self, offer: Offer) -> str:
        """Store an offer, and return its token."""
        token = str(uuid4())
        self._offers[token] = offer
        if len(self._offers) > _MAX_REMEMBERED_OFFERS:
            oldest = next(iter(self._offers))
            del self._offers[oldest]
        return token

    def offer_for(self, token: str) -> Offer | None:
        return self._offers.get(token)

    def offer_in(self, data: Any) -> Offer | None:
        """Return the offer that the `data` field of a code action or completion item refers to."""
        return self.offer_for(str(data.get("refinement"))) if isinstance(data, dict) else None

    async def code_actions(self, view: View, span: Span) -> list[types.CodeAction]:
        """Return all refinements on a machine's first line, and on a variable's or event's line those about it."""
        if not self.editor.can_apply_edits:
            return []
        all_offers = await self.editor.state.analysis_thread.run_in_background(lambda: self._offers_at(view, span))
        actions = []
        for machine, offers in all_offers:
            for offer in offers:
                title = printable(f"Refine {machine.name}: {offer.title}")
                command = types.Command(title, REFINE, arguments=[view.uri, machine.name, offer.refinement.key])
                data = {"refinement": self.remember(offer)}
                actions.append(types.CodeAction(title, REFINE_KIND, command=command, data=data))
            if view.shares_line(span, machine.location):
                title = f"Refine {machine.name} by LLM"
                command = types.Command(title, REFINE_BY_LLM, arguments=[view.uri, machine.name])
                actions.append(types.CodeAction(title, REFINE_KIND, command=command))
        return actions

    def _offers_at(self, view: View, span: Span) -> list[MachineOffers]:
        all_offers = []
        for machine in view.machines:
            is_on_header = view.shares_line(span, machine.location)
            keys = [key for key, location in machine.ideas.items() if is_on_header or view.shares_line(span, location)]
            if keys:
                all_offers.append(MachineOffers(machine, self.generate(view, view.verification.project, machine, keys)))
        return all_offers

    async def refinable_machine(self, view: View, name: str) -> Abstraction | None:
        """Return the machine of that name. If it is gone or cannot be refined, warn the user and return None."""
        machines = await self.editor.state.analysis_thread.run_in_background(lambda: view.machines)
        machine = next((machine for machine in machines if machine.name == name), None)
        if not machine:
            self.editor.warn_of_changed_text()
            return None
        if machine.obstacle:
            self.editor.show_message(machine.obstacle, types.MessageType.Warning)
            return None
        return machine

    async def refine(self, view: View, machine_name: str, key: str) -> None:
        """Generate one refinement, run its checks, and add it to the project."""
        machine = await self.refinable_machine(view, machine_name)
        if not machine:
            return
        offers = await self.editor.state.analysis_thread.run_in_background(
            lambda: self.generate(view, view.verification.project, machine, [key])
        )
        if not offers:
            self.editor.warn_of_changed_text()
            return
        offer = offers[0]
        summary = await self.editor.with_progress(view, "Proving the refinement", lambda _: offer.proof_summary())
        if summary:
            await self.add(view, offer.addition, offer.refinement.text, f"{offer.refinement.name}: {summary}")

    async def add(self, view: View, addition: Addition, text: str, message: str) -> None:
        """Add a machine's text to the project unless the view's files have changed. Show it, and the message."""
        editor = self.editor
        cursor = await self._place_of_machine(addition, text)
        if addition.path in view.verification.project.sources:
            end = len(addition.old.text)
            edit = insertion(addition.path, end, addition.prefix[end:] + text)
            if await editor.apply_edits(view, [edit], message):
                editor.show_file(addition.path, cursor)
                editor.show_message(message)
            return
        if not editor.is_unchanged(view):
            editor.warn_of_changed_text()
            return
        try:
            addition.save(text)
        except OSError as error:
            editor.show_message(f"Cannot write {addition.path}: {error.strerror or error}", types.MessageType.Error)
        else:
            editor.show_file(addition.path, cursor)
            editor.show_message(message)

    async def _place_of_machine(self, addition: Addition, text: str) -> types.Position:
        """Return where the new machine will be. The text may have a context before it."""
        verification = await addition.analysed(text)
        view = View(verification, self.editor.state.positions, self.editor.state.uri_of)
        starts = [machine.location.span.start for machine in view.machines if addition.owns(machine.location)]
        source = verification.project.sources[addition.path]
        return view.positions.position(source, max(starts, default=len(addition.prefix)))


def register_refinement(server: LanguageServer, documents: Documents, refinements: Refinements) -> None:
    @server.command(REFINE)
    async def refine(uri: str, machine_name: str, key: str) -> None:
        if view := await documents.view(uri):
            await refinements.refine(view, machine_name, key)
