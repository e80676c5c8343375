"""Talks to one incremental Z3 solver in SMT-LIB text. The solver runs in this process, which has to be a worker."""

import re
import time
from typing import Any

from obligato.core.clock import has_passed, note_if_passed
from obligato.smt.solvers import Answer

_TOKEN = re.compile(r"[()]|\|[^|]*\||[^\s()]+")
_NO_TIME_LIMIT, _NO_STEP_LIMIT = 2**32 - 1, 0
_MOST_MILLISECONDS = 2**31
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
        """Ask whether the assertions are satisfiable. Raises Refused if a queued command is.

        Unless it is 0, `steps` is a limit in Z3's resource units. A tactic keeps nothing from earlier checks, and so
        can preprocess more. If the solver gives up for any reason, the answer is `unknown`.
        """
        deadline = time.monotonic() + seconds
        if has_passed(deadline):  # No time was left.
            return Answer.UNKNOWN
        # The queued commands are run first. If the limits ran out while Z3 was reading them, it would drop some.
        self.ask("")
        milliseconds = int(min(seconds * 1000, _MOST_MILLISECONDS)) + 1
        limits = f"(set-option :timeout {milliseconds})(set-option :rlimit {steps})"
        try:
            reply = self.ask(limits + (f"(check-sat-using {tactic})" if tactic else "(check-sat)")).strip()
        except Refused:
            reply = ""
        self.ask(f"(set-option :timeout {_NO_TIME_LIMIT})(set-option :rlimit {_NO_STEP_LIMIT})")
        if reply in ("sat", "unsat"):
            return Answer(reply)
        # This keeps a result that the clock has cut short out of the cache.
        note_if_passed(deadline)
        return Answer.UNKNOWN

    def value(self, term: str) -> Sexpr:
        """Return the term's value in the last model, as nested lists of strings."""
        stack: list[list[Any]] = [[]]
        for token in _TOKEN.findall(self.ask(f"(eval {term} :completion true)")):
            if token == "(":
                stack.append([])
            else:
                item = stack.pop() if token == ")" else token
                stack[-1].append(item)
        return stack[0][0]
