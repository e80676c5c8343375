"""Past each limit comes a located refusal, and a long chain is below them all."""

import sys
from pathlib import Path
from random import Random

import pytest

from obligato.core import files, suggestions
from obligato.core.project import Options
from obligato.core.source import Source
from obligato.core.tasks import Task
from obligato.executor.scheduler import Scheduler
from obligato.languages.csp.semantics import scope, values
from obligato.languages.csp.syntax.includes import DEEPEST_INCLUDE
from obligato.languages.eventb.rodin import disk_projects as rodin_projects
from obligato.languages.eventb.semantics.linker import MOST_DEPENDENCIES
from obligato.languages.eventb.syntax import xml_tree
from obligato.languages.eventb.syntax.formula.builder import MAX_DEPTH
from obligato.languages.uclid.semantics import types
from obligato.languages.uclid.syntax.parser import parse
from obligato.syntax import chains
from obligato.syntax.trees import DEEPEST_NESTING
from tests.executor import misbehaving
from tests.files.samples import as_json, run
from tests.languages.eventb.rodin.projects import context_file, saved
from tests.models import checks, theorem
from tests.models import run as decide

CONJUNCTS = 5_000


def refusals(path):
    code, result = as_json("check", path)
    errors = [(d["file"], d["line"], d["message"]) for d in result["diagnostics"] if d["severity"] == "error"]
    assert (code, result["checks"]) == (2, [])
    return [(Path(file).name, line, message) for file, line, message in errors]


def test_a_file_past_the_limit_is_not_read(tmp_path):
    with (path := tmp_path / "m.csp").open("wb") as file:
        file.truncate(files.LARGEST_FILE + 1)
    assert refusals(path) == [("m.csp", 1, "this file is larger than 50 MB")]


NESTED = {
    "negations.eventb": (MAX_DEPTH, lambda n: theorem("¬(" * n + "1 = 1" + ")" * n).replace("\n", " ", 2)),
    "sum.eventb": (MAX_DEPTH, lambda n: theorem("1" + " − 1" * n + " < 2").replace("\n", " ", 2)),
    "brackets.ucl": (DEEPEST_NESTING, lambda n: f"module main {{\ninvariant i : {'(' * n}true{')' * n}; }}"),
    "mixed.ucl": (DEEPEST_NESTING, lambda n: f"module main {{\ninvariant i : {'true || true && ' * (n // 2)}true; }}"),
    "blocks.ucl": (DEEPEST_NESTING, lambda n: f"module main {{\ninit {'{' * n}{'}' * n} invariant i : true; }}"),
    "brackets.csp": (DEEPEST_NESTING, lambda n: f"\nP() = {'(' * n}a -> P(){')' * n};\n#assert P() deadlockfree;"),
    "prefixes.csp": (DEEPEST_NESTING, lambda n: f"\nP() = {'a -> ' * n}P();\n#assert P() deadlockfree;"),
}


@pytest.mark.parametrize("name", NESTED)
def test_nesting_is_checked_up_to_the_limit_and_refused_past_it(tmp_path, name):
    limit, text = NESTED[name]
    (path := tmp_path / name).write_text(text(limit - 10), "utf-8")
    assert as_json("check", path)[0] == 0
    for depth in (limit + 2, 20_000):
        path.write_text(text(depth), "utf-8")
        _, line, message = refusals(path)[0]
        assert (line, f"nests more than {limit}" in message) == (2, True)


def each(count, line, order=1):
    return "".join(line.replace("NEXT", str(n + 1)).replace("THIS", str(n)) + "\n" for n in range(count)[::order])


CSP_END = "#define a{0} x; var x = 0; #define g {1} > 0; P() = e -> P(); #assert P() reaches g;"
EXPANDING = [
    ("m.csp", each(4_000, "#define aTHIS aNEXT + 1;") + CSP_END.format(4_000, "a0"), "300 definitions that come later"),
    ("m.csp", each(4_000, "#define aTHIS aNEXT + 1;", -1) + CSP_END.format(4_000, "a0"), "more than 1,000 deep"),
    ("m.csp", each(40, "#define aTHIS aNEXT + aNEXT;") + CSP_END.format(40, "a0"), "1,000,000 parts"),
    (
        "m.csp",
        each(40, "#define aTHIS(y) call(aNEXT, y) + call(aNEXT, y);") + CSP_END.format("40(x)", "call(a0, x)"),
        "20,000 others",
    ),
    (
        "m.csp",
        each(4_000, "#define aTHIS(y) call(aNEXT, y);") + CSP_END.format("4000(x)", "call(a0, x)"),
        "macro nests more than 100 deep",
    ),
    ("m.ucl", f"module main {{ {each(4_000, 'type tTHIS = tNEXT;')} type t4000; }}", "300 definitions that come later"),
    ("m.ucl", f"module main {{ {each(40, 'type tTHIS = {tNEXT, tNEXT};')} type t40; var x : t0; }}", "20,000 parts"),
]


@pytest.mark.parametrize(("name", "text", "words"), EXPANDING, ids=range(len(EXPANDING)))
def test_definitions_that_expand_past_a_limit_are_refused(tmp_path, name, text, words):
    (path := tmp_path / name).write_text(text)
    _, line, message = refusals(path)[0]
    assert (line > 1, words in message) == (True, True)


def test_includes_are_followed_up_to_the_limit_and_refused_past_it(tmp_path):
    saved(tmp_path, {f"{n}.csp": f'\n#include "{n + 1}.csp";' for n in range(1, DEEPEST_INCLUDE)})
    last = f"{DEEPEST_INCLUDE}.csp"
    saved(tmp_path, {"0.csp": '#include "1.csp";\n#assert P() deadlockfree;', last: "P() = a -> P();"})
    assert as_json("check", tmp_path / "0.csp")[0] == 0
    saved(tmp_path, {last: '\n#include "more.csp";', "more.csp": "P() = a -> P();"})
    assert refusals(tmp_path) == [(last, 2, "this #include nests more than 100 deep")]


def test_entities_are_not_expanded(tmp_path):
    saved(tmp_path, {"secret.txt": "hidden words"})
    doctype = '?>\n<!DOCTYPE a [<!ENTITY e SYSTEM "secret.txt"><!ENTITY f "&e;&e;">]>'
    saved(tmp_path, {"c.buc": context_file("&f;").replace("?>", doctype)})
    assert refusals(tmp_path) == [("c.buc", 2, "a Rodin file has no DOCTYPE, and entities are not expanded")]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize("hoarding", [misbehaving.hoard, misbehaving.hoard_in_solver])
async def test_a_worker_past_its_memory_gives_a_reason_and_works_on(hoarding):
    scheduler = Scheduler(1, 60).within(Options(memory=1))
    try:
        outcome = await scheduler.run(Task("hoard", hoarding))
        assert (outcome.value, outcome.failure) == (None, "it is too large to be worked on in 1024 MB of memory")
        assert (await scheduler.run(Task("next", misbehaving.pid))).value
    finally:
        scheduler.close()


def chain(sign, is_true):
    """If it is false, then by one conjunct far inside."""
    return f" {sign} ".join(f"x < {n + 10 if is_true or n != 3_210 else 3}" for n in range(CONJUNCTS))


@pytest.mark.parametrize("is_true", [True, False])
def test_a_long_chain_gets_its_verdict_in_event_b(is_true):
    verdict = decide(checks(theorem(chain("∧", is_true), "x", ["x ∈ 0‥5"]))["thm/THM"].task)
    assert (verdict.status, verdict.reason) == (("proved", "") if is_true else ("refuted", "x < 3 can be false"))


@pytest.mark.parametrize("is_true", [True, False])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "m.ucl",
            "module main { var x : integer; init { x = 5; } invariant i : CHAIN; control { induction; check; } }",
        ),
        ("m.csp", "var x = 0;\nP() = [x < 5] up { x++; } -> P();\n#define ok CHAIN;\n#assert P() |= [] ok;"),
    ],
)
def test_a_long_chain_gets_its_verdict(tmp_path, name, text, is_true):
    (path := tmp_path / name).write_text(text.replace("CHAIN", chain("&&", is_true)))
    code, result = as_json("check", "--timeout", "120", path)
    assert (code, result["checks"][0]["status"]) == ((0, "proved") if is_true else (1, "refuted"))


def test_a_long_chain_stops_at_its_first_false_conjunct(tmp_path):
    """The division is never made."""
    guard = " && ".join(["x == 0"] * 70 + ["x != 0"] + ["1 / x > 0"] * 70)
    (path := tmp_path / "m.csp").write_text(
        f"var x = 0; P() = [{guard}] a -> Stop [] b -> P(); #assert P() deadlockfree;"
    )
    assert run("check", path) == (0, "1 check: 1 proved\n")


def test_halving_a_chain_keeps_its_meaning(monkeypatch):
    monkeypatch.setattr(chains, "LONGEST_LOPSIDED", 2)
    random = Random(0)

    def value(node):
        if node.kind != "binary":
            return node.token.text == "true"
        return {"&&": all, "||": any}[node.sign.text]((value(node.left), value(node.right)))

    for _ in range(300):
        words, expected = [str(last := random.random() < 0.5).lower()], last
        for sign in (sign for _ in range(3) for sign in [random.choice(("&&", "||"))] * random.randint(1, 7)):
            operand = (random.random() < 0.9) == (sign == "&&")
            words[:0] = [str(operand).lower(), sign]
            expected = (operand and expected) if sign == "&&" else (operand or expected)
        (module,) = parse(Source("m.ucl", f"module main {{ invariant i : {' '.join(words)}; }}")).modules
        top = next(node for node in module.walk() if node.kind == "binary")
        assert value(top) == expected
        assert [node.text for node in top.walk() if node.text] == words


def test_the_manual_states_each_limit():
    manual = (Path(__file__).parents[2] / "docs/files.md").read_text("utf-8")
    sizes = (files.LARGEST_FILE, rodin_projects.LARGEST_ZIP, rodin_projects.LARGEST_UNPACKED)
    stated = [f"{size // 10**6:,} MB" for size in sizes] + [f"{rodin_projects.MOST_MEMBERS:,} members"]
    stated += [f"Event-B formula | {MAX_DEPTH} ", f"CSP# | {DEEPEST_NESTING} ", f"XML | {xml_tree.MAX_DEPTH} "]
    stated += [f"`#include` | {DEEPEST_INCLUDE} ", f"{2 * Options.memory:,} MB"]
    stated += [f"| {chains.LONGEST_DETOUR} ", f"{scope.MOST_PARTS:,} parts and {scope.DEEPEST_EXPANSION:,} levels"]
    stated += [f"{values.MOST_EXPANSIONS:,} others, {values.DEEPEST_MACRO} deep"]
    stated += [f"{types.MOST_PARTS:,} parts and {types.DEEPEST_TYPE} levels"]
    stated += [f"builds on | {MOST_DEPENDENCIES} ", f"{suggestions.MOST_COMPARISONS:,} comparisons"]
    assert [words for words in stated if words not in manual] == []
