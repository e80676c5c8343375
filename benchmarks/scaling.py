"""How the work outside the solver grows with a model: `obligato check` with every verdict in the cache.

That reads, types, makes and hashes every check, looks each up and reports it. Time is processor time, and memory is the
peak of Python's own. Both leave out what the smallest model takes, which would flatter the ratio.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

MEASURE = """
import io, sys, time, tracemalloc, contextlib
from obligato.cli.main import main
with contextlib.redirect_stdout(io.StringIO()):
    main(["check", "--format", "json", sys.argv[1]])
    if sys.argv[3] == "memory":
        tracemalloc.start()
    start = time.process_time()
    assert main(["check", "--format", "json", sys.argv[2]]) == 0
print(tracemalloc.get_traced_memory()[1] / 1e6 if sys.argv[3] == "memory" else time.process_time() - start)
"""
VARIABLES, REPEATS = 4, 9


def development(name, events):
    """A context, a machine and its refinement. No two formulas are alike, so none is parsed once for many."""
    names = [f"{name}_v{n}" for n in range(VARIABLES)]
    invariants = "".join(f"  @inv{n} {v} ∈ 0‥{name}_top\n" for n, v in enumerate(names))
    first = "".join(f"  @act{n} {v} ≔ 0\n" for n, v in enumerate(names))
    head = f"sees {name}_c\nvariables {' '.join(names)}\n"
    abstract = f"machine {name}_m0 {head}invariants\n{invariants}events\nevent INITIALISATION then\n{first}end\n"
    concrete = f"machine {name}_m1 refines {name}_m0 {head}events\nevent INITIALISATION extends INITIALISATION end\n"
    for n in range(events):
        v = names[n % VARIABLES]
        action = f"then\n  @act1 {v} ≔ p{n} ÷ 2\nend\n"
        abstract += f"event e{n} any p{n} where\n  @grd1 p{n} ∈ 0‥{name}_top\n{action}"
        concrete += f"event e{n} refines e{n} any p{n} where\n  @grd1 p{n} ∈ 0‥{v}\n{action}"
    context = f"context {name}_c constants {name}_top axioms @axm1 {name}_top ∈ ℕ1\n"
    return {f"{name}_c": context, f"{name}_m0": abstract, f"{name}_m1": concrete}


def developments(name, count):
    return {component: text for n in range(count) for component, text in development(f"{name}n{n}", 5).items()}


def chain(name, count):
    """Each machine refines the one before, so its obligations assume all earlier invariants."""
    texts = {}
    for n in range(count):
        v, glue = f"{name}_v{n}", f"@glue {name}_v{n} = {name}_v{n - 1}\n" * bool(n)
        head = f"machine {name}_m{n} {f'refines {name}_m{n - 1} ' * bool(n)}variables {v}\n"
        steps = (
            f"event e{e} {f'refines e{e} ' * bool(n)}where @g {v} > {e} then @a {v} ≔ {v} − {e} end\n" for e in range(5)
        )
        body = f"invariants @inv {v} ∈ ℕ\n{glue}events\nevent INITIALISATION then @a {v} ≔ 0 end\n{''.join(steps)}"
        texts[f"{name}_m{n}"] = head + body
    return texts


def project(root, shape, count):
    (folder := Path(root, name := f"{shape.__name__}{count}")).mkdir()
    for component, text in shape(name, count).items():
        (folder / f"{component}.eventb").write_text(f"{text}end\n", "utf-8")
    subprocess.run([sys.executable, "-m", "obligato", "check", folder], stdout=subprocess.DEVNULL, check=True)
    return folder


def cost(smallest, folder, what):
    command = [sys.executable, "-c", MEASURE, smallest, folder, what]
    return min(float(subprocess.check_output(command)) for _ in range(REPEATS if what == "time" else 1))


SHAPES = {
    "100 to 1,000 events in each of two machines": (development, 100),
    "30 to 300 components, in groups of three": (developments, 10),
    "5 to 50 machines, in one chain of refinements": (chain, 5),
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as root, tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        smallest = project(root, development, 1)
        for title, (shape, count) in SHAPES.items():
            folders = [project(root, shape, size) for size in (count, 10 * count)]
            for what, unit in (("time", "s"), ("memory", "MB")):
                small, large = (cost(smallest, folder, what) for folder in folders)
                print(f"{title}: {what} {small:.2f} to {large:.2f} {unit}, {large / small:.1f} times", flush=True)
