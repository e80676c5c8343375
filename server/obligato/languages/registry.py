"""Lists the languages that Obligato knows, and their options."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from obligato.core.project import LanguageOption, Options
from obligato.languages.api import Configurable, Language
from obligato.languages.csp.language import Csp
from obligato.languages.eventb.language import EventB
from obligato.languages.uclid.language import Uclid

KNOWN: tuple[Language, ...] = (EventB(), Uclid(), Csp())
LANGUAGES: dict[str, Language] = {language.name: language for language in KNOWN}
LANGUAGE_OPTIONS: dict[str, LanguageOption[Any]] = {
    option.name: option for language in KNOWN if isinstance(language, Configurable) for option in language.options
}
LANGUAGE_SETTINGS = tuple(option for option in LANGUAGE_OPTIONS.values() if option.is_setting)


def language_of(path: str) -> Language | None:
    return next((language for language in LANGUAGES.values() if path.lower().endswith(language.extensions)), None)


def updated_options(options: Options, values: Mapping[str, Any]) -> Options:
    """Return the options with other values. Each name is that of a field of `Options`, or of a language's option."""
    for name, value in values.items():
        if name in LANGUAGE_OPTIONS:
            options = options.with_value(LANGUAGE_OPTIONS[name], value)
        else:
            options = replace(options, **{name: value})
    return options
