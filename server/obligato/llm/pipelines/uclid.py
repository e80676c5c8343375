"""Synthesises UCLID5. A module and its invariants are asked for separately, and checked to ever greater depths."""

import re
from contextlib import suppress
from itertools import count

from pydantic import Field

from obligato.core.codes import Code
from obligato.core.edits import Edit, apply_edits
from obligato.core.messages import counted, listing
from obligato.core.source import Source
from obligato.core.verdicts import Status
from obligato.languages.uclid.repair.functions import checked
from obligato.languages.uclid.repair.outline import bracketed, words_of
from obligato.languages.uclid.syntax import ast
from obligato.languages.uclid.syntax.lexer import TOKEN
from obligato.languages.uclid.syntax.parser import parse
from obligato.llm.conversation import Refused
from obligato.llm.draft_loop import Candidate, DraftLoop
from obligato.llm.pipelines.synthesis_run import SynthesisRun
from obligato.llm.prompts import bullets, prompt
from obligato.llm.schemas import Answer
from obligato.repair.functions import InvalidEdit
from obligato.repair.proposers.consulting import refuse_comments, refuse_marks
from obligato.verify.verification import Verification

_FIRST_DEPTHS, _DEEPEST = (0, 3), 30


class Module(Answer):
    text: str
    """UCLID5 source, with a module called main."""


class Fillings(Answer):
    fillings: tuple[str, ...]
    """One for each hole, in order."""


class Invariant(Answer):
    variable: str
    predicate: str
    requirements: tuple[str, ...] = ()
    """The ids of those that it states."""


class Specification(Answer):
    invariants: tuple[Invariant, ...] = Field(min_length=1)
    bound: int
    """How many steps a run needs to reach every branch."""


def _main_of(text: str) -> ast.Module:
    modules = [module for module in parse(Source("draft", text)).modules if module.name.text == "main"]
    if not modules:
        raise InvalidEdit("there is no module called main")
    return modules[-1]


def _variables_of(text: str) -> list[str]:
    groups = (
        node
        for node in _main_of(text).declaration_list.of_kind(ast.Variables)
        if node.keyword.text in ("var", "output", "sharedvar")
    )
    return [name.text for group in groups for name in group.names]


def _validated(text: str) -> str:
    refuse_marks(text)
    if any(module.control for module in parse(Source("draft", text)).modules):
        raise InvalidEdit("leave out the control block")
    return text.strip() + "\n"


def _with_lines(text: str, lines: list[str]) -> str:
    """Return the text with the lines added at the end of the main module."""
    end = _main_of(text).end - 1
    return text[:end].rstrip() + "\n\n" + "".join(f"  {line}\n" for line in lines) + text[end:]


def _with_control_block(text: str, command: str) -> str:
    """Return the text with a control block that runs the command, and verifies every contract."""
    if control := (main := _main_of(text)).control:
        text = text[: control.start] + text[control.end :]
    procedures = main.declaration_list.of_kind(ast.Procedure)
    contracts = [f"  verify({procedure.name.text});" for procedure in procedures if procedure.ensures]
    return _with_lines(text, ["control {", *contracts, f"  v = {command};", "  check;", "  print_results;", "}"])


class Pipeline:
    def __init__(self, synthesis_run: SynthesisRun, draft_loop: DraftLoop) -> None:
        self.synthesis_run, self.draft_loop, self.addition = synthesis_run, draft_loop, draft_loop.addition
        self.specification = synthesis_run.saved_plan(Specification)

    async def typed(self, text: str) -> Verification:
        """Repair the draft's types by MaxSMT, and have the LLM fill the holes that this leaves."""
        verification = await self.draft_loop.compiled(text, guesses=True)
        errors = [problem for problem in self.addition.problems_in(verification) if problem.is_error]
        if not errors or any(error.code is not Code.HOLE for error in errors):
            return verification
        source = verification.project.sources[self.addition.path]
        holes = sorted({error.location: error for error in errors}.values(), key=lambda error: error.location)

        def filled(fillings: tuple[str, ...]) -> str:
            return apply_edits(source, (Edit(h.location, f) for h, f in zip(holes, fillings, strict=True))).text

        async def validate(answer: Fillings) -> None:
            nonlocal verification
            refuse_comments(answer.fillings)
            if len(answer.fillings) != len(holes):
                raise InvalidEdit(f"there are {counted(len(holes), 'hole')}")
            candidate = await self.addition.analysed(_validated(filled(tuple(map(_as_operand, answer.fillings)))))
            if errors := self.draft_loop.errors(candidate):
                raise Refused(bullets(errors))
            verification = candidate

        numbered = [f"??{number}" for number in range(1, len(holes) + 1)]
        needs = bullets(f"{name}: {hole.message}" for name, hole in zip(numbered, holes, strict=True))
        question = prompt("uclid-holes", brief=self.synthesis_run.brief, text=filled(tuple(numbered)), holes=needs)
        await self.synthesis_run.ask("Filling holes", question, Fillings, validate)
        return verification

    async def _specified(self, text: str, specification: Specification) -> str:
        """Return the text with the invariants added. Raises InvalidEdit or Refused."""
        refuse_comments(specification.model_dump())
        lines, taken = [], {token[0] for token in TOKEN.finditer(text)}
        for invariant in specification.invariants:
            if invariant.variable not in words_of(checked(predicate := " ".join(invariant.predicate.split()))):
                raise InvalidEdit(f"'{predicate}' says nothing about {invariant.variable}")
            stem = re.sub(r"\W", "_", invariant.variable)
            names = (f"{stem}_inv{number}" for number in count(1))
            name = next(candidate for candidate in names if candidate not in taken)
            taken.add(name)
            lines.append(f"invariant {name} : {predicate};{self.synthesis_run.tag(invariant.requirements)}")
        covered = {invariant.variable for invariant in specification.invariants}
        if missing := [name for name in _variables_of(text) if name not in covered]:
            raise InvalidEdit(f"there is no invariant for {listing(missing)}")
        if errors := self.draft_loop.errors(await self.addition.analysed(text := _with_lines(text, lines))):
            raise Refused(bullets(errors))
        return text

    async def _with_invariants(self, text: str) -> tuple[str, int]:
        """Add the invariants, and return the text and the bound.

        They stay as they are while they fit the module, so that a later draft cannot do better by asking less.
        """
        if old := self.specification:
            with suppress(InvalidEdit, Refused):
                return await self._specified(text, old), old.bound
        question = prompt(
            "uclid-invariants", brief=self.synthesis_run.brief, notation=prompt("uclid-notation"), text=text
        )
        new = await self.synthesis_run.plan(
            "Writing invariants", question, Specification, lambda s: self._specified(text, s)
        )
        if not new:
            self.draft_loop.consider(Candidate(text, obstacles=["it has no invariants"]))
            raise Refused("no invariants could be written for this module")
        self.specification = new
        return await self._specified(text, new), new.bound

    async def build(self, answer: Module) -> Candidate:
        draft_loop, addition = self.draft_loop, self.addition
        if draft_loop.errors(verification := await self.typed(_validated(answer.text))):
            return await draft_loop.scored(verification)
        text, bound = await self._with_invariants(addition.text_in(verification))
        depths = sorted({*_FIRST_DEPTHS, min(max(bound, _FIRST_DEPTHS[-1]), _DEEPEST)})
        early: list[str] = []
        for depth in depths:
            self.synthesis_run.client.report(f"checking to depth {depth}")
            verification = await draft_loop.repaired(
                await addition.analysed(_with_control_block(text, f"bmc({depth})"))
            )
            text = addition.text_in(verification)
            if early := await draft_loop.failures(verification):
                break
        induction = await addition.analysed(_with_control_block(text, "induction"))
        # All drafts are ranked at the full depth, but the LLM is told first of what fails soonest.
        deepest = await addition.analysed(_with_control_block(text, f"bmc({depths[-1]})"))
        if not early:
            await induction.decide_all()
            is_proved = all(verdict.status is Status.PROVED for verdict in induction.verdicts.values())
            deepest = induction if is_proved else deepest
        candidate = await draft_loop.scored(deepest)
        return Candidate(text, failures=early) if early and candidate.is_usable else candidate


def _as_operand(filling: str) -> str:
    """Return an expression in brackets, if it needs them. A type or a statement is left as it is."""
    with suppress(InvalidEdit):
        return bracketed(filling.strip(), "*")
    return filling.strip()


async def synthesise(synthesis_run: SynthesisRun) -> bool:
    store = synthesis_run.store
    file = f"{store.run.stem}.ucl"
    addition = synthesis_run.addition(file)
    if store.is_finished(file):
        return True
    draft_loop = synthesis_run.saving(
        DraftLoop(synthesis_run.client, addition, synthesis_run.document.requirements), file
    )
    pipeline = Pipeline(synthesis_run, draft_loop)
    if (text := store.text(file)) is not None:
        verification = await addition.analysed(text)
        if draft_loop.errors(verification) or _main_of(text).control:
            await draft_loop.scored(verification)
    question = prompt("uclid-module", brief=synthesis_run.brief, notation=prompt("uclid-notation"))
    await draft_loop.develop("Writing the module", question, Module, pipeline.build)
    return synthesis_run.conclude(draft_loop, file)
