"""Breaks verified UCLID5 or CSP# models of a corpus with one seeded mutation each, and runs `obligato fix --write`.

The mutations are made here, on the text, with no code of the product's.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

# Slower models would leave too few mutants in a run of some minutes.
SLOWEST_CHECK_SECONDS = 3
ATTEMPTS_PER_MODEL = 8
NOT_BEHAVIOUR = re.compile(r"//[^\r\n]*|/\*.*?\*/|\bcontrol\s*\{[^{}]*\}", re.DOTALL)
STATEMENT = r"(?<![<>=!:])=(?![=>])[^;{}]*"
IN_EXPRESSIONS = [
    (
        "comparison",
        r"(?<![<>=!-])(<=|>=|==|!=|<|>)(?![<>=])",
        lambda m, r: r.choice([s for s in COMPARISONS if s != m[0]]),
    ),
    ("arithmetic", r"(?<=[\w)\] ])[+-](?= ?[\w(])(?<!\+\+)", lambda m, r: "+-"[m[0] == "+"]),
    ("number", r"(?<![\w.])[0-9]+(?=bv|\b)", lambda m, r: str(int(m[0]) + (r.choice([-1, 1]) if int(m[0]) else 1))),
    ("truth value", r"\b(true|false)\b", lambda m, r: {"true": "false", "false": "true"}[m[0]]),
    ("connective", r"&&|\|\|", lambda m, r: {"&&": "||", "||": "&&"}[m[0]]),
    ("deleted conjunct", r"\s*&&\s*(\([^()]*\)|[^&|()\]]+)(?=\s*(&&|[)\]]|$))", lambda m, r: ""),
    ("deleted negation", r"!(?=[\w(])", lambda m, r: ""),
]
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
# Where behaviour is written, and what may be deleted whole. No property is ever mutated.
PLACES = {
    "uclid": [rf"(?m)^\s*[\w.\[\]]+'?\s*({STATEMENT});", r"\b(?:if|while)\s*(\(.*\))", r"(?m)^\s*(\(.*\))\s*:\s*\{"],
    "pat": [
        r"(?<![\w\]])\[([^][]*(?:\[[^][]*\][^][]*)*)\](?=\s*[A-Za-z(])",
        r"\w\s*\{([^{}]*)\}\s*->",
        r"\bif\w?\s*(\(.*\))\s*\{",
        rf"(?m)^var\s+\w+\s*({STATEMENT});",
    ],
}
DELETIONS = {
    "uclid": [
        ("deleted invariant", r"\binvariant\b[^;]*;"),
        ("deleted ensures", r"\bensures\b[^;]*;"),
        ("deleted modifies", r"\bmodifies\b[^;]*;"),
    ],
    "pat": [("deleted guard", r"(?<![\w\]])\[[^][]*[<>=!][^][]*\](?=\s*[A-Za-z(])")],
}


def mutations(text, language, rng):
    code = NOT_BEHAVIOUR.sub(lambda part: " " * len(part[0]), text)
    found = {}
    for place in (match for pattern in PLACES[language] for match in re.finditer(pattern, code)):
        for kind, pattern, change in IN_EXPRESSIONS:
            for match in re.finditer(pattern, place[1]):
                start, end = (place.start(1) + offset for offset in match.span())
                found.setdefault(kind, []).append(text[:start] + change(match, rng) + text[end:])
    for kind, pattern in DELETIONS[language]:
        found[kind] = [text[: match.start()] + text[match.end() :] for match in re.finditer(pattern, code)]
    kinds = sorted(kind for kind in found if found[kind])
    for _ in range(ATTEMPTS_PER_MODEL if kinds else 0):
        yield (kind := rng.choice(kinds)), rng.choice(found[kind])


def models(language, corpus):
    for case in map(json.loads, (corpus / "expected.jsonl").read_text("utf-8").splitlines()):
        names = case.get("files") or [case["file"]]
        if case["outcome"] != "rejected" and len(names) == 1 and not case.get("fragment") and not case.get("flags"):
            yield names[0], ["--main", case["main"]] if language == "uclid" else []


class Product:
    def __init__(self, command, path, flags):
        self.command, self.path, self.flags = command, path, flags

    def run(self, text, *verb):
        self.path.write_bytes(text.encode())
        start = time.monotonic()
        options = ["--no-cache", "--format", "json", *self.flags]
        done = subprocess.run([*self.command, *verb, *options, self.path], capture_output=True)
        if done.returncode not in (0, 1, 2) or b"Traceback" in done.stderr:
            print(f"FAULT: {done.stderr.decode()[-1500:]}")
        return done.returncode, time.monotonic() - start, json.loads(done.stdout or "{}")

    def baseline(self, text):
        """Each CSP# assertion is marked with the verdict that it has in the author's model."""
        _, seconds, report = self.run(text, "check")
        lines = text.splitlines(keepends=True)
        for check in report.get("checks", ()) if self.path.suffix == ".csp" else ():
            verdict = "invalid" if check["status"] == "refuted" else "valid"
            lines[check["line"] - 1] = f"\n/* obligato: expect {verdict} */ {lines[check['line'] - 1]}"
        text = "".join(lines)
        usable = seconds < SLOWEST_CHECK_SECONDS and report.get("checks") and self.run(text, "check")[0] == 0
        return text if usable else None


def is_wrong(check, text):
    meant_to_fail = "expect invalid" in text.split("\n")[check["line"] - 1]
    return check["status"] == ("proved" if meant_to_fail else "refuted")


def trial(product, language, text, rng, undecided):
    """The first mutant with a wrong verdict. No fix is sought for one that is only undecided, so those are counted."""
    for kind, mutant in mutations(text, language, rng):
        code, checking, report = product.run(mutant, "check")
        failing = any(is_wrong(check, mutant) for check in report.get("checks", ()))
        undecided += [kind] * (code == 1 and not failing)
        if (code == 1 and failing) or (code == 2 and kind == "deleted modifies"):
            code, fixing, report = product.run(mutant, "fix", "--write")
            fixed = product.path.read_bytes().decode()
            titles = [fix["title"] for fix in report.get("fixes", ()) if fix["applied"]]
            restored = fixed.split() == text.split()
            return {
                "kind": kind,
                "repaired": code == 0,
                "restored": restored,
                "check": checking,
                "fix": fixing,
                "titles": titles,
                "mutant": mutant,
            }
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=sorted(PLACES))
    parser.add_argument("corpus", type=Path, help="the folder that holds expected.jsonl")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--command", default=f"{sys.executable} -m obligato")
    parser.add_argument("--keep", type=Path, help="a folder for the mutants")
    options, rows, undecided = parser.parse_args(), [], []
    cases = sorted(models(options.language, options.corpus))
    random.Random(options.seed).shuffle(cases)
    with tempfile.TemporaryDirectory() as scratch:
        usable = {}
        for turn, (name, flags) in ((turn, case) for turn in range(5) for case in cases):
            product = Product(options.command.split(), Path(scratch, "model" + Path(name).suffix), flags)
            rng, text = random.Random(f"{options.seed} {turn} {name}"), (options.corpus / name).read_text("utf-8-sig")
            if name not in usable and any(mutations(text, options.language, random.Random(0))):
                usable[name] = product.baseline(text)
            row = usable.get(name) and trial(product, options.language, usable[name], rng, undecided)
            if row and all(row["mutant"] != other["mutant"] for other in rows):
                rows.append(row | {"name": name})
                outcome = "restored" if row["restored"] else "repaired" if row["repaired"] else "NOT REPAIRED"
                print(f"{len(rows)} {name}: {row['kind']}: {outcome} in {row['fix']:.1f} s {row['titles']}", flush=True)
                if options.keep:
                    (options.keep / f"{len(rows)}{product.path.suffix}").write_bytes(row["mutant"].encode())
            if len(rows) == options.count:
                break
    summarise(rows)
    print(f"{len(undecided)} more mutants were only undecided, and were left out")


def summarise(rows):
    repaired = [row for row in rows if row["repaired"]]
    kinds, mended = Counter(row["kind"] for row in rows), Counter(row["kind"] for row in repaired)
    print(f"{len(repaired)}/{len(rows)} repaired, in {len({row['name'] for row in rows})} models")
    print(f"{sum(row['restored'] for row in rows)} have the author's text again")
    print(", ".join(f"{kind} {mended[kind]}/{count}" for kind, count in sorted(kinds.items())))
    fixing, checking = (statistics.median(row[key] for row in repaired) for key in ("fix", "check"))
    ratio = statistics.median(row["fix"] / row["check"] for row in repaired)
    print(f"medians over those repaired: fix --write {fixing:.2f} s, check {checking:.2f} s, ratio {ratio:.1f}")


if __name__ == "__main__":
    main()
