"""The languages that Obligato knows."""

from obligato.eventb.language import EventB
from obligato.language import Language

LANGUAGES: dict[str, Language] = {language.name: language for language in [EventB()]}


def language_of(path: str) -> Language | None:
    return next((language for language in LANGUAGES.values() if path.lower().endswith(language.extensions)), None)
