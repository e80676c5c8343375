"""Lists the formulas and the declared names of a component as it was written."""

from collections.abc import Iterator

from obligato.languages.eventb.syntax.components import ComponentSyntax, Element, Name
from obligato.languages.eventb.syntax.formula.parser import Category


def elements_in(component: ComponentSyntax) -> Iterator[tuple[Element, Category]]:
    """Yield each element with the category of its formula: facts, then variants, then event after event."""
    yield from ((fact, "predicate") for fact in component.facts)
    yield from ((variant, "expression") for variant in component.variants)
    for event in component.events:
        yield from ((claim, "predicate") for claim in (*event.guards, *event.witnesses))
        yield from ((action, "assignment") for action in event.actions)


def declared_in(component: ComponentSyntax) -> list[Name]:
    """Return the component's sets, its constants or variables, and the parameters of its events."""
    return [*component.sets, *component.identifiers, *(name for event in component.events for name in event.parameters)]
