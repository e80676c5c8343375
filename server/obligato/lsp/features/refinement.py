"""'Refine this machine', as a code action."""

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
from obligato.lsp.documents import Documents
from obligato.lsp.editing import STALE, Editing
from obligato.lsp.views import View
from obligato.verify.additions import Addition, share_proved

REFINE, REFINE_BY_LLM, REFINE_KIND = "obligato.refine", "obligato.refineByLlm", "refactor.refine.obligato"
# Each is type-checked before it is offered. The rest are offered on the line of their event or variable.
MOST_OFFERED = 12
MOST_REMEMBERED = 200


class Offer(NamedTuple):
    refinement: Refinement
    addition: Addition


class Refining(Editing):
    def __init__(self, server: LanguageServer, documents: Documents) -> None:
        super().__init__(server, documents)
        self.offers: dict[str, Offer] = {}

    def offers_of(
        self, view: View, project: Project, machine: Abstraction, keys: Sequence[str], name: str = ""
    ) -> list[Offer]:
        found = filter(None, (machine.refinement(key, name) for key in keys[:MOST_OFFERED]))
        language, workers = view.verification.language, self.documents.workers
        return [Offer(one, Addition(language, project, workers, machine.home(one.name))) for one in found]

    def remembered(self, offer: Offer) -> str:
        self.offers[token := str(uuid4())] = offer
        if len(self.offers) > MOST_REMEMBERED:
            del self.offers[next(iter(self.offers))]
        return token

    def recalled(self, data: Any) -> Offer | None:
        return self.offers.get(str(data.get("refinement"))) if isinstance(data, dict) else None

    async def figure(self, offer: Offer) -> str:
        return share_proved(offer.addition.statuses(await offer.addition.proved(offer.refinement.text)))

    async def actions(self, view: View, span: Span) -> list[types.CodeAction]:
        """On a machine's first line, and on those of its variables and events."""
        uri, project = view.uri_of(view.source.path), view.verification.project

        def offered() -> list[tuple[Abstraction, list[Offer]]]:
            found = []
            for machine in view.abstractions:
                keys = [k for k, at in machine.ideas.items() if view.is_on(span, machine.mark) or view.is_on(span, at)]
                found += [(machine, self.offers_of(view, project, machine, keys))] * bool(keys)
            return found

        actions = []
        for machine, offers in await self.documents.in_background(offered) if self.can_apply else ():
            for offer in offers:
                title = printable(f"Refine {machine.name}: {lowered(offer.refinement.title)}")
                command = types.Command(title, REFINE, arguments=[uri, machine.name, offer.refinement.key])
                data = {"refinement": self.remembered(offer)}
                actions.append(types.CodeAction(title, REFINE_KIND, command=command, data=data))
            if view.is_on(span, machine.mark):
                command = types.Command(f"Refine {machine.name} by LLM", REFINE_BY_LLM, arguments=[uri, machine.name])
                actions.append(types.CodeAction(command.title, REFINE_KIND, command=command))
        return actions

    async def machine_in(self, view: View, name: str) -> Abstraction | None:
        machine = next(
            (m for m in await self.documents.in_background(lambda: view.abstractions) if m.name == name), None
        )
        if not machine or machine.obstacle:
            self.tell(machine.obstacle if machine else STALE, types.MessageType.Warning)
        return machine if machine and not machine.obstacle else None

    async def refine(self, view: View, name: str, key: str) -> None:
        if not (machine := await self.machine_in(view, name)):
            return
        offers = await self.documents.in_background(
            lambda: self.offers_of(view, view.verification.project, machine, [key])
        )
        if not offers:
            self.tell(STALE, types.MessageType.Warning)
        elif figure := await self.with_progress(view, "Proving the refinement", lambda _: self.figure(offers[0])):
            found, addition = offers[0]
            await self.add(view, addition, found.text, f"{found.name}: {figure}")

    async def add(self, view: View, addition: Addition, text: str, remark: str) -> None:
        if addition.path in view.verification.project.sources:
            end = len(addition.old.text)
            if await self.apply(view, [insertion(addition.path, end, addition.lead[end:] + text)], remark):
                self.tell(remark)
        elif not self.is_unchanged(view):
            self.tell(STALE, types.MessageType.Warning)
        else:
            try:
                addition.save(text)
            except OSError as error:
                return self.tell(f"Cannot write {addition.path}: {error.strerror or error}", types.MessageType.Error)
            self.show(addition.path)
            self.tell(remark)
        return None


def lowered(title: str) -> str:
    return title[:1].lower() + title[1:]
