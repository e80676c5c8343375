from collections import Counter

from tests.languages.uclid.generated.comparison import try_seed

SEEDS = range(126)
EXPECTED = {
    *("two files", "a file that is not given", "a second module that runs by itself"),
    *("two instances", "a shared variable", "a call into an instance"),
    *("an inlined contract", "a noinline contract", "a relational contract", "a procedure with no body"),
    *("while", "a loop invariant", "for", "if", "assert", "assume", "havoc", "a define", "an axiom"),
    *("a hyperaxiom", "a hyperinvariant", "LTL"),
    *("bmc", "induction", "verify", "no control block", "a list of properties", "a property that is only assumed"),
    *("check proved", "check bounded", "check refuted", "check conditional", "check vacuous"),
    *("check false, and held back only by what it rests on", "warning tautology", "warning vacuous-property"),
    *("warning endless-loop", "exit code 0", "exit code 1"),
}


def test_verdicts_and_exit_codes_agree_with_a_brute_force_interpreter():
    counts = Counter()
    for seed in SEEDS:
        trial = try_seed(seed)
        assert not trial.disagreements, f"seed {seed}:\n{trial}"
        counts += trial.counts
    assert EXPECTED - counts.keys() == set()
