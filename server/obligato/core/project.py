"""Defines the input of one analysis: the texts that it may read, and its options."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar, cast

from obligato.core.edits import Edit, apply_edits, edits_between
from obligato.core.problems import Problem
from obligato.core.repair_rules import RepairRule
from obligato.core.source import Source

SETTINGS = "obligato.toml"
# These are the upper bounds of the settings `timeout` and `memory`.
MOST_SECONDS = 1_000_000
MOST_MEGABYTES = 1_000_000
Value = TypeVar("Value", bound=bool | str)


@dataclass(frozen=True)
class LanguageOption(Generic[Value]):
    """Declares an option of one language. Its flag, its setting and their validation are all made from this."""

    name: str
    """The flag is this name with hyphens for underscores."""
    default: Value
    description: str
    choices: tuple[Value, ...] = ()
    is_setting: bool = False
    """If this is set, obligato.toml can give the option under `[check]`, and so can the editor."""


@dataclass(frozen=True)
class Options:
    together: bool = False
    """If this is set, the given files form one model, and no other file is read."""
    smoke: bool = False
    """If this is set, parts of the model that no execution reaches are reported."""
    memory: int = 2_048
    """This is how many megabytes the states of one model-checking search may take."""
    timeout: float = 0.0
    """This is how many seconds one check may take. If it is 0, the scheduler's own limit counts."""
    language_values: tuple[tuple[str, bool | str], ...] = ()
    """These are the names and values of the language options that differ from their defaults, sorted by name."""
    repair_rules: tuple[RepairRule, ...] = ()
    """These are the project's own rules. Those of the nearest obligato.toml come first."""
    set_by_flags: frozenset[str] = frozenset()
    """These are the options that the user gave for this run, which a project's settings do not change."""

    def value_of(self, option: LanguageOption[Value]) -> Value:
        return cast(Value, dict(self.language_values).get(option.name, option.default))

    def with_value(self, option: LanguageOption[Value], value: Value) -> "Options":
        values = dict(self.language_values) | {option.name: value}
        if value == option.default:
            del values[option.name]
        return replace(self, language_values=tuple(sorted(values.items())))


@dataclass(frozen=True)
class Project:
    sources: Mapping[str, Source]
    """This has, by path, the given files, their neighbours in the same language, and any others that they need."""
    given: tuple[str, ...]
    """These are the files to report on."""
    companions: tuple[str, ...] = ()
    """These are the paths of the other files in their folders, such as Rodin's proofs. They are not in `sources`."""
    options: Options = Options()
    problems: tuple[Problem, ...] = ()
    """These are the problems with its settings."""
    given_elsewhere: tuple[str, ...] = ()
    """These are the other files of the run. They have other settings, so another project reports on them."""
    settings_files: tuple[str, ...] = ()
    """These are the files that `options` were read from."""
    settings_made: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """This has, for each of those files, the names of the options that it sets."""
    missing_files: frozenset[str] = field(default=frozenset(), compare=False)
    """These were looked for, and could not be read. No verdict depends on this, but the editor watches for them."""
    searched_folders: frozenset[str] = field(default=frozenset(), compare=False)
    """These were listed to find models. The editor watches them for new files."""

    @property
    def named_in_run(self) -> tuple[str, ...]:
        """Return the files in which a component is looked for when its own folder lacks it."""
        return (*self.given, *self.given_elsewhere)

    def edits_to(self, other: "Project") -> tuple[Edit, ...]:
        """Return the edits that turn these texts into those of another version of the same files."""
        changed = [(old, other.sources[path]) for path, old in self.sources.items() if other.sources[path] != old]
        return tuple(edit for old, new in changed for edit in edits_between(old, new))

    def edited(self, edits: Iterable[Edit]) -> "Project":
        """Return the project with each edit applied to the file that it names. Nothing is written."""
        edits = list(edits)
        return replace(self, sources={path: apply_edits(source, edits) for path, source in self.sources.items()})
