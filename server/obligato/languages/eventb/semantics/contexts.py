"""Checks a context statically, and holds the checks that machines share with contexts."""

import re
from collections.abc import Iterable, Sequence

from obligato.core.codes import Code
from obligato.core.problems import Note
from obligato.languages.eventb.semantics.scope import Labels, Restriction, Role, Scope, Symbol
from obligato.languages.eventb.semantics.typed import Clause, Context
from obligato.languages.eventb.syntax.components import ComponentSyntax, Element
from obligato.languages.eventb.syntax.formula.parser import Category

_THEOREM_LABEL = re.compile(r"(thm|theorem)([\d_].*)?", re.IGNORECASE)


def check_context(syntax: ComponentSyntax, extended: Sequence[Context], scope: Scope) -> Context:
    """Return the typed context, and add its problems to the scope. This may raise NameClash."""
    ancestors, ancestors_complete = enter_contexts(syntax, extended, (), scope)
    names = [name.text for name in syntax.sets if scope.declare(name, Role.SET)]
    names += [name.text for name in syntax.identifiers if scope.declare(name, Role.CONSTANT)]
    labels = Labels(scope, syntax.facts)
    axioms = [check_clause(element, "axm", labels, types=True) for element in syntax.facts]
    warn_of_assumed_theorems(syntax.facts, "an axiom", scope)
    complete = ancestors_complete and all(axioms) and not scope.file.has_gap(syntax.extent.span)
    return Context(syntax, tuple(filter(None, axioms)), ancestors, scope.types_of(names, "an axiom"), complete)


def warn_of_assumed_theorems(elements: Iterable[Element], role: str, scope: Scope) -> None:
    """Warn of each element that is labelled like a theorem, but lacks the keyword.

    Such an element is assumed and not proved, and nothing else would show that.
    """
    for element in elements:
        if element.label and not element.theorem and _THEOREM_LABEL.fullmatch(element.label.text):
            message = (
                f"{element.label.text} is assumed as {role}, and not proved: did you mean to mark it as a theorem?"
            )
            scope.warn(Code.ASSUMED_THEOREM, element.location, message)


class NameClash(Exception):
    """Two contexts declare one name, so formulas from both cannot stand in one sequent."""


def enter_contexts(
    syntax: ComponentSyntax, named: Sequence[Context], inherited: Iterable[Context], scope: Scope
) -> tuple[tuple[Context, ...], bool]:
    """Bring the names of the visible contexts into scope, or raise NameClash.

    `named` are those that the component extends or sees, and `inherited` those that its abstract machine sees. Return
    all of them, ancestors first, and whether all are complete.
    """
    for index, (name, context) in enumerate(zip(syntax.contexts, named, strict=True)):
        if context in named[:index] or any(context in other.contexts for other in named):
            scope.warn(Code.REDUNDANT_CONTEXT, name.location, f"'{name.text}' is already visible here")
    contexts = dict.fromkeys(ancestor for context in named for ancestor in (*context.contexts, context))
    for context in inherited:
        if context not in contexts:
            message = f"the abstract machine sees '{context.name}', so this machine should see it too"
            scope.warn(Code.IMPLICIT_CONTEXT, syntax.name.location, message)
            contexts[context] = None
    for context in contexts:
        declared = [(name, Role.SET) for name in context.syntax.sets]
        declared += [(name, Role.CONSTANT) for name in context.syntax.identifiers]
        for text, (name, role) in {name.text: (name, role) for name, role in reversed(declared)}.items():
            if text not in context.types:
                continue
            if earlier := scope.symbols.get(text):
                notes = Note(earlier.location, "one declaration"), Note(name.location, "the other")
                scope.error(Code.DUPLICATE_NAME, syntax.name.location, f"two visible contexts declare '{text}'", *notes)
                raise NameClash
            scope.inherit(text, Symbol(role, name.location, context.types[text]))
    return tuple(contexts), all(context.complete for context in contexts)


def check_clause(
    element: Element,
    stem: str,
    labels: Labels,
    category: Category = "predicate",
    restriction: Restriction | None = None,
    *,
    types: bool = False,
) -> Clause | None:
    """Return the typed clause, or None after an error. An element with no label is numbered after `stem`.

    With `types`, the formula may give names their type.
    """
    label = labels.label(element, stem)
    formula = labels.scope.check(element, category, restriction, types=types)
    return Clause(label, formula, element.location, element) if label and formula else None
