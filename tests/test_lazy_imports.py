"""A lazy module is the one that mypy and the checks of imports were shown, and is loaded only when it is used."""

import ast
import sys
from pathlib import Path

import obligato
from obligato.core.lazy import lazy_module


def imported_names(statements):
    for statement in statements:
        prefix = f"{statement.module}." if isinstance(statement, ast.ImportFrom) else ""
        for alias in statement.names:
            yield alias.asname or alias.name, prefix + alias.name


def test_each_lazy_module_has_the_same_import_under_type_checking():
    texts = {path: path.read_text("utf-8") for path in Path(obligato.__file__).parent.rglob("*.py")}
    users = {path: text for path, text in texts.items() if "import lazy_module" in text}
    assert users
    for path, text in users.items():
        (block,) = [node for node in ast.parse(text).body if isinstance(node, ast.If)]
        lazy = {(line.targets[0].id, line.value.args[0].value) for line in block.orelse}
        assert lazy and lazy <= set(imported_names(block.body)), path


def test_a_module_is_imported_on_first_use(tmp_path, monkeypatch):
    (tmp_path / "seldom_used.py").write_text("ANSWER = 42")
    monkeypatch.syspath_prepend(tmp_path)
    module = lazy_module("seldom_used")
    assert "seldom_used" not in sys.modules
    assert module.ANSWER == sys.modules.pop("seldom_used").ANSWER == 42
