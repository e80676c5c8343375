"""A quick seeded run on the examples. benchmarks/fuzz.py makes longer ones."""

from collections import Counter
from contextlib import closing
from random import Random

import pytest

from tests.fuzzing.analysing import analyse
from tests.fuzzing.mutations import mutated
from tests.fuzzing.session import METHODS, Session
from tests.languages.eventb.rodin.projects import TANK, saved
from tests.models import EXAMPLES

MODELS = ["bridge-broken/bridge.eventb", "minimum/scan.eventb", "traffic-light/crossing.ucl", "processor/cores.ucl"]
MODELS += ["keyless-car/car.csp", "philosophers/philosophers.csp", "tank.bum"]


def path_of(model, tmp_path):
    return saved(tmp_path, TANK) / model if model in TANK else EXAMPLES / model


@pytest.mark.parametrize("model", MODELS)
def test_a_damaged_model_is_analysed_with_no_exception(tmp_path, model):
    text, random = (path := path_of(model, tmp_path)).read_text("utf-8"), Random(model)
    has_errors = Counter(analyse(str(path), mutated(text, random)) for _ in range(25))
    assert has_errors[True] and has_errors[False]


def test_the_server_answers_every_request_about_a_damaged_model(tmp_path):
    with closing(Session()) as session:
        for model in MODELS[::2]:
            path = path_of(model, tmp_path)
            for text in session.edit(path, path.read_text("utf-8"), 3, Random(model)):
                assert session.new_faults() == [], text
        assert len(session.answered.intersection(METHODS)) > len(METHODS) / 2


def test_a_refused_rename_leaves_no_traceback_in_the_log(tmp_path):
    with closing(Session()) as session:
        session.open(uri := (tmp_path / "m.csp").as_uri(), "var x = 0;")
        request = {"textDocument": {"uri": uri}, "position": {"line": 0, "character": 4}}
        answers = [session.ask("textDocument/rename", request | {"newName": name}) for name in ("1 2", "y")]
        assert (list(map(bool, answers)), session.new_faults()) == ([False, True], [])
