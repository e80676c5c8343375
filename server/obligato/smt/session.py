"""Talks to one incremental Z3 solver in SMT-LIB text."""

import re
import time
from typing import Any

from obligato.core.clock import has_passed, note_if_passed
from obligato.smt.solvers import Answer

ATOM = re.compile(r"[()]|\|[^|]*\||[^\s()]+")
Sexpr = Any


class Refused(Exception):
    """The solver could not do what it was asked."""


class Session:
    def __init__(self) -> None:
        import z3

        self.z3, self.context = z3, z3.Context()
        self.pending: list[str] = []
        self.seconds = 0.0
        """This is the time that has been spent in the solver."""

    def send(self, command: str) -> None:
        """Queue a command that has no answer."""
        self.pending.append(command)

    def ask(self, command: str) -> str:
        """Run the queued commands and this one, and return what the solver prints. Raises Refused."""
        text, self.pending = "\n".join([*self.pending, command]), []
        start = time.monotonic()
        try:
            return str(self.z3.Z3_eval_smtlib2_string(self.context.ref(), text))
        except self.z3.Z3Exception as error:
            raise Refused(str(error)) from None
        finally:
            self.seconds += time.monotonic() - start

    def check(self, seconds: float, steps: int = 0, tactic: str = "") -> Answer:
        """Ask whether the assertions are satisfiable.

        `steps` limits the counted work too. A tactic solves afresh, and so can preprocess more.
        """
        deadline = time.monotonic() + seconds
        if has_passed(deadline):
            return Answer.UNKNOWN
        # A limit that ran out while commands were being read would lose them.
        self.ask("")
        limits = f"(set-option :timeout {int(min(seconds * 1000, 2**31)) + 1})(set-option :rlimit {steps})"
        try:
            reply = self.ask(limits + (f"(check-sat-using {tactic})" if tactic else "(check-sat)")).strip()
        except Refused:
            reply = ""
        self.ask(f"(set-option :timeout {2**32 - 1})(set-option :rlimit 0)")
        if reply in ("sat", "unsat"):
            return Answer(reply)
        note_if_passed(deadline)
        return Answer.UNKNOWN

    def value(self, term: str) -> Sexpr:
        """Return the term's value in the last model, as nested lists of strings."""
        stack: list[list[Any]] = [[]]
        for token in ATOM.findall(self.ask(f"(eval {term} :completion true)")):
            if token == "(":
                stack.append([])
            else:
                item = stack.pop() if token == ")" else token
                stack[-1].append(item)
        return stack[0][0]
