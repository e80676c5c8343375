"""The languages that Obligato knows."""

from obligato.eventb.language import EventB
from obligato.language import Language
from obligato.pat.language import Pat
from obligato.uclid.language import Uclid

KNOWN: tuple[Language, ...] = (EventB(), Uclid(), Pat())
LANGUAGES: dict[str, Language] = {language.name: language for language in KNOWN}


def language_of(path: str) -> Language | None:
    return next((language for language in LANGUAGES.values() if path.lower().endswith(language.extensions)), None)
