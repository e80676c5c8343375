import pytest

from tests.languages.csp.models import checked, valid
from tests.languages.csp.test_command_line import check

TWO = "A = a -> A; B = b -> B; S = A ||| B;\n#assert S |= []<> a;"
FORK = "(l -> Skip ||| r -> Skip)"


@pytest.mark.parametrize("fairness", ["weak", "strong"])
@pytest.mark.parametrize(
    "worker",
    [
        f"({FORK}; W) [] goal -> Stop",
        "((goal -> Skip ||| r -> Skip); W) [] again -> W",
        f"({FORK}; W) [] ((x -> Skip ||| y -> Skip ||| goal -> Skip); W)",
        f"({FORK}; W) [*] ((x -> Skip ||| y -> Skip ||| goal -> Skip); W)",
        f"ifa (on == 0) {{{FORK}; W}} else {{(x -> Skip ||| y -> Skip ||| goal -> Skip); W}}",
        "(goal -> Stop ||| l -> Stop) interrupt again -> W",
        "(L ||| L) interrupt goal -> Stop",
        "(L ||| L) interrupt (Stop ||| Stop ||| goal -> Stop)",
    ],
)
def test_fairness_forces_no_choice(worker, fairness):
    model = f"var on; L = l -> L; Flip = flip{{on = 1 - on}} -> Flip; W = {worker}; S = W ||| Flip;"
    assert valid(model + "#assert S |= <> goal;", fairness=fairness) == [False]


@pytest.mark.parametrize("fairness", ["weak", "strong"])
@pytest.mark.parametrize("worker", ["L ||| goal -> Stop", "go -> (L ||| goal -> Stop)", "(L ||| goal -> Stop) [] Stop"])
def test_each_branch_of_a_fork_gets_its_turn(worker, fairness):
    model = f"L = l -> L; W = {worker}; S = W ||| L; #assert S |= <> goal;"
    assert valid(model, fairness=fairness) == [True]


@pytest.mark.parametrize("fork", ["||| i:{0..n} @ e.i -> Skip", "||| {n + 1} @ e -> Skip"])
def test_a_fork_whose_size_keeps_changing_gets_its_turn(fork):
    model = f"var n; W = ({fork}); goal -> W; Flip = flip{{n = 2 - n}} -> Flip; S = W ||| Flip;"
    assert valid(model + "#assert S |= <> goal;", fairness="weak") == [True]


@pytest.mark.parametrize("fairness", ["weak", "strong"])
@pytest.mark.parametrize("system", ["Stop", "Skip ||| Skip", "A ||| Stop", "atomic{A} ||| B", "(A ||| B) || A"])
def test_some_run_is_always_fair(system, fairness):
    assert valid(f"A = a -> A; B = b -> B; S = {system}; #assert S |= false;", fairness=fairness) == [False]


@pytest.mark.parametrize(
    ("mark", "options", "origin"),
    [
        (" // obligato: fairness weak", ["--fairness", "strong"], "its mark"),
        ("", ["--fairness", "weak"], "--fairness on the command line"),
        ("", [], "../obligato.toml"),
    ],
)
def test_a_proof_names_its_fairness_and_where_that_came_from(tmp_path, mark, options, origin):
    (tmp_path / "obligato.toml").write_text('[check]\nfairness = "weak"\n')
    (folder := tmp_path / "models").mkdir()
    code, report = check(folder, {"m.csp": TWO + mark, "obligato.toml": "[check]\nmemory = 64\n"}, *options)
    (assumed,) = report["assumptions"]
    assert (code, assumed["kind"], assumed["line"]) == (0, "fairness", 2)
    assert assumed["description"].replace("\\", "/") == f"weak fairness, for S |= []<> a, from {origin}"
    assert report["checks"][0]["reason"].endswith("under weak fairness")


def test_nothing_is_assumed_where_fairness_plays_no_part():
    model = TWO + " // obligato: fairness none\n#assert S deadlockfree;\n#assert S |= [] a; // obligato: expect invalid"
    assert checked(model, fairness="weak").json["assumptions"] == []
