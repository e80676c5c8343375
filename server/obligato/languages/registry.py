"""The languages that Obligato knows."""

from obligato.languages.api import Language
from obligato.languages.csp.language import Csp
from obligato.languages.eventb.language import EventB
from obligato.languages.uclid.language import Uclid

KNOWN: tuple[Language, ...] = (EventB(), Uclid(), Csp())
LANGUAGES: dict[str, Language] = {language.name: language for language in KNOWN}


def language_of(path: str) -> Language | None:
    return next((language for language in LANGUAGES.values() if path.lower().endswith(language.extensions)), None)
