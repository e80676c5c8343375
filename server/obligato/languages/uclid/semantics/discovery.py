"""Works out which files form a model."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from itertools import islice
from pathlib import PurePath

from obligato.core.codes import Code
from obligato.core.comments import COMMENT, UNCLOSED_COMMENT
from obligato.core.messages import listing
from obligato.core.problems import Problem, QuickFix
from obligato.core.project import SETTINGS, Project
from obligato.core.settings import BadSettings, locate, settings_near
from obligato.core.source import Source
from obligato.languages.api import Disk
from obligato.languages.uclid.options import INFER_MODIFIES, MAIN
from obligato.languages.uclid.semantics.settings import Model, entry_for, models_in, relative
from obligato.languages.uclid.syntax import ast
from obligato.languages.uclid.syntax.parser import parse
from obligato.syntax.trees import Node

_FOLDERS_ABOVE = 2
_MOST_SUGGESTIONS = 4
_MODULE = re.compile(rf"{COMMENT}|{UNCLOSED_COMMENT}|\bmodule\s+(\w+)")


def dependency_files(given: Sequence[str], disk: Disk, extensions: tuple[str, ...]) -> Iterator[str]:
    """Yield the other files that the given ones may need: those in the folders above, and those that settings name."""
    for folder in dict.fromkeys(above for path in given for above in PurePath(path).parents[1 : 1 + _FOLDERS_ABOVE]):
        yield from (other for other in disk.files_in(str(folder)) if other.lower().endswith(extensions))
    for path in given:
        for settings in settings_near(path):
            if (text := disk.text(settings)) is not None:
                yield settings
                with suppress(BadSettings):
                    for model in models_in(Source(settings, text)):
                        if path in model.files:
                            yield from model.files


@lru_cache(maxsize=4_096)
def defined_in(source: Source) -> frozenset[str]:
    """Return the names of the modules in the file, without parsing it."""
    return frozenset(filter(None, _MODULE.findall(source.text)))


@lru_cache(maxsize=4_096)
def _words_in(source: Source) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", source.text))


def _references(module: ast.Module) -> list[str]:
    """Return the names in the module that can only be those of other modules."""
    declared, before_dots, modules = set[str](), list[str](), list[str]()
    for node in module.walk():
        match node:
            case ast.Names():
                declared.update(name.text for name in node.items)
            case ast.TypedIndex() | ast.UntypedIndex() | ast.FiniteQuantified():
                declared.add(node.name.text)
            case ast.Member(whole=ast.Name() as name):
                before_dots.append(name.token.text)
            case ast.Instance():
                declared.add(node.name.text)
                modules.append(node.module.text)
            case ast.AnyImport() | ast.NamedType() if node.module:
                modules.append(node.module.text)
    return list(dict.fromkeys([*(name for name in before_dots if name not in declared), *modules]))


class Discovery:
    """Finds the models of a project. It reads only the sources that the project has loaded."""

    def __init__(self, project: Project) -> None:
        self.project, self.sources = project, project.sources
        self.paths = [path for path in project.sources if os.path.basename(path) != SETTINGS]
        self._order = {path: index for index, path in enumerate(self.paths)}
        self.problems: list[Problem] = []
        # Each library of a model, and each module that it lacks, asks these about the same root.
        self._is_root = cache(self._has_main_module)
        self._rooted_at = cache(self._model_with_root)
        self._entries = cache(self._settings_fixes)

    def models(self) -> list[Model]:
        """Return the models that the given files are in."""
        options = self.project.options
        main, infer_modifies = options.value_of(MAIN), options.value_of(INFER_MODIFIES)
        if options.together:
            return [Model(self.project.given, main, infer_modifies)]
        models = []
        for path in self.project.given:
            for model in self._named(path) or self._users(path) or [self._rooted_at(path)]:
                models.append(
                    model._replace(main=main or model.main, infer_modifies=infer_modifies or model.infer_modifies)
                )
        return list(dict.fromkeys(models))

    def alone(self, path: str) -> Model:
        """Return the model that a library makes by itself."""
        return self._rooted_at(path)._replace(infer_modifies=self.project.options.value_of(INFER_MODIFIES))

    def _named(self, path: str) -> list[Model]:
        """Return the models with this file that the settings name."""
        models = []
        for settings in (self.sources[name] for name in settings_near(path) if name in self.sources):
            try:
                models += [model for model in models_in(settings) if path in model.files]
                if lost := [file for model in models for file in model.files if file not in self.sources]:
                    name = relative(lost[0], os.path.dirname(settings.path))
                    raise BadSettings(settings, f"the file {name} cannot be read", locate(settings, [name]))
            except BadSettings as error:
                self.problems.append(error.shown_in(path))
                return []
        return models

    @cached_property
    def _defining(self) -> dict[str, list[str]]:
        """Return, for the name of each module, the files that define it."""
        paths = defaultdict(list)
        for path in self.paths:
            for name in defined_in(self.sources[path]):
                paths[name].append(path)
        return dict(paths)

    @cached_property
    def _mentioning(self) -> dict[str, list[str]]:
        """Return, for the name of each module, the files that have that word."""
        paths = defaultdict(list)
        for path in self.paths:
            for name in self._defining.keys() & _words_in(self.sources[path]):
                paths[name].append(path)
        return dict(paths)

    @cached_property
    def _named_in_run(self) -> frozenset[str]:
        return frozenset(self.project.named_in_run)

    def _has_main_module(self, path: str) -> bool:
        return any(module.name.text == "main" or module.control for module in parse(self.sources[path]).modules)

    def _users(self, path: str) -> list[Model]:
        """Return the models that use the file, if it is a library."""
        if self._is_root(path):
            return []
        folder, reach = os.path.dirname(path), {path}
        pending = [path]
        while pending:
            for name in defined_in(self.sources[pending.pop()]) - {"main"}:
                for other in self._mentioning.get(name, ()):
                    if other not in reach and (other in self._named_in_run or os.path.dirname(other) == folder):
                        reach.add(other)
                        pending.append(other)
        users = sorted(
            filter(self._is_root, reach), key=lambda user: (os.path.dirname(user) != folder, self._order[user])
        )
        models = map(self._rooted_at, users)
        return [model for model in models if path in model.files]

    def _providers(self, name: str, path: str) -> list[str]:
        """Return the files that define the module: the siblings of `path`, or else the files that were given."""
        homes = [other for other in self._defining.get(name, ()) if other != path]
        siblings = [other for other in homes if os.path.dirname(other) == os.path.dirname(path)]
        return siblings or [other for other in homes if other in self._named_in_run]

    def _model_with_root(self, root: str) -> Model:
        """Return the model with this root.

        It takes from other files only the modules that are needed, and none that two of them define.
        """
        files: dict[str, None] = {}
        taken: set[str] = set()

        def visit(path: str, modules: Iterable[ast.Module]) -> None:
            for name in (name for module in modules for name in _references(module)):
                homes = [path] if name in defined_in(self.sources[path]) else self._providers(name, path)
                if name not in taken and len(homes) == 1 and homes != [root]:
                    taken.add(name)
                    visit(
                        homes[0],
                        (module for module in parse(self.sources[homes[0]]).modules if module.name.text == name),
                    )
                    if homes[0] != path:
                        files.setdefault(homes[0])

        visit(root, parse(self.sources[root]).modules)
        return Model((*files, root), only=frozenset(taken))

    def unknown_module(self, name: Node, model: Model) -> Problem:
        """Return the problem for a module that no file of the model defines."""
        homes = self._providers(name.text, name.path) if model.only is not None else []
        if len(homes) > 1:
            message = f"'{name.text}' is defined in {listing(map(os.path.basename, homes))}: say which in {SETTINGS}"
        elif model.only is None:
            message = f"no file of this model defines a module '{name.text}', and nothing here has that name"
        else:
            message = (
                f"there is no module, instance or variable '{name.text}': declare it, or name its file in {SETTINGS}"
            )
        fixes = self._entries(model.files[-1]) if model.only is not None else ()
        return Problem(
            Code.DUPLICATE_COMPONENT if len(homes) > 1 else Code.UNKNOWN_MODULE, name.location, message, fixes=fixes
        )

    def _settings_fixes(self, root: str) -> tuple[QuickFix, ...]:
        """Return a fix for each way to find every module that the file needs, in its folder and those above."""
        fixes = []
        for files in islice(self._completions([], [root]), _MOST_SUGGESTIONS):
            known = [name for name in settings_near(root) if name in self.sources]
            path = known[0] if known else os.path.join(os.path.commonpath(list(map(os.path.dirname, files))), SETTINGS)
            names = listing(relative(file, os.path.dirname(root)) for file in files[:-1])
            edit = entry_for(self.sources.get(path, Source(path, "")), files)
            if names:
                fixes.append(QuickFix(f"Check this with {names}, and record that in {SETTINGS}", (edit,)))
        return tuple(fixes)

    def _completions(self, done: list[str], open_: list[str]) -> Iterator[list[str]]:
        """Yield each list of files that leaves no module missing.

        `open_` is a stack of files that still wait for others.
        """
        if not open_:
            yield done
            return
        known = {name for path in (*done, *open_) for name in defined_in(self.sources[path])}
        wanted = [
            name
            for module in parse(self.sources[open_[-1]]).modules
            for name in _references(module)
            if name not in known
        ]
        if not wanted:
            yield from self._completions([*done, open_[-1]], open_[:-1])
            return
        for home in self._defining.get(wanted[0], ()):
            if (
                os.path.isabs(home)
                and known.isdisjoint(defined_in(self.sources[home]))
                and not parse(self.sources[home]).problems
            ):
                yield from self._completions(done, [*open_, home])
