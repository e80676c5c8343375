"""Fails if some files import each other in a circle, even through TYPE_CHECKING or inside a function."""

import sys
from graphlib import CycleError, TopologicalSorter

import grimp

graph = grimp.build_graph("obligato", cache_dir=None)
imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
try:
    TopologicalSorter(imports).prepare()
except CycleError as error:
    sys.exit(f"These files import each other: {' → '.join(reversed(error.args[1]))}")
