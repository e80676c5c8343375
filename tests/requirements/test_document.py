import random

import pytest

from obligato.requirements.document import BadDocument, read_requirements
from obligato.requirements.traceability import named_in, pattern_for, tagged_in

TWO = {"FUN-1": "Cars enter and leave.", "SAF-10": "None is lost."}


def read(tmp_path, text, name="r.md", encoding="utf-8"):
    (path := tmp_path / name).write_bytes(text.encode(encoding))
    return read_requirements(str(path))


@pytest.mark.parametrize(
    "text",
    [
        '{"FUN-1": "Cars enter\\nand leave.", "SAF-10": "None is lost."}',
        '[{"id": "FUN-1", "text": "Cars enter and leave.", "more": 1}, {"id": "SAF-10", "text": "None is lost."}]',
        "FUN-1: Cars enter\nand leave.\nSAF-10 None is lost.",
        "# Title\r\n\r\n- **FUN-1:** Cars enter\r\n  and leave.\r\n- `SAF-10` – None is lost.\r\n\r\nThe end.",
        "1. [FUN-1] Cars enter and leave.\r2. (SAF-10) None is lost.",
        "| Id | Text |\n|---|---|\n| FUN-1 | Cars enter and leave. |\n| SAF-10 | None is lost. |",
        "## FUN-1\n\nCars enter\n\nand leave.\n## SAF-10: None is lost.\n# Notes\nNothing.",
        "- [ ] FUN-1: Cars enter and leave.\n- [x] [SAF-10](#lost): None is lost.",
        "> FUN-1:Cars enter and leave.\n\n<a id='s'></a><b>SAF-10</b> None is lost.",
        "| # | Id | Text |\n|-|-|-|\n|1|FUN-1|Cars enter and leave.|\n| 2 | SAF-10 | None is lost. |",
        "### 3.1 FUN-1\nCars enter and leave.\n### 3.2 SAF-10\nNone is lost.",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_layout_gives_the_same_requirements(tmp_path, text, encoding):
    name = "r.JSON" if text[0] in "{[" else "r.md"
    assert dict(read(tmp_path, text, name, encoding).requirements) == TWO


def test_text_with_no_ids_is_numbered_and_nothing_is_lost(tmp_path):
    found = read(tmp_path, "# Lift\nIt has\ntwo doors.\n\nFloor2 is locked.\n- It stops.\n  - Gently.\n- It goes.")
    assert list(map(str, found.requirements)) == [
        "REQ-1: It has two doors.",
        "REQ-2: Floor2 is locked.",
        "REQ-3: It stops. - Gently.",
        "REQ-4: It goes.",
    ]
    assert read(tmp_path, '[{"id": 7, "text": "x"}]', "r.json").requirements == (("REQ-7", "x"),)
    assert read(tmp_path, "About a lift.\n\nR1: It stops.\n\nSigned.").background == "About a lift.\nSigned."


@pytest.mark.parametrize(
    ("text", "position", "message"),
    [
        ('{"A-1": "x",\n "a_1": "y"}', (1, 1), "a_1 is defined twice"),
        ("A-1: x\n- A-1: y", (1, 2), "A-1 is defined twice"),
        ('{"A-1": "x",\n "A-2": }', (1, 8), "this is not JSON"),
        ('{"A-1": "x",\n "A-2": {"text": "y"}}', (1, 1), "expected"),
        ('{"A-1": null}', (0, 1), "expected"),
        ('{"a\\nb": "x"}', (0, 1), "is no id"),
        ("A-1:\nA-2: x", (0, 0), "A-1 has no text"),
        ("- A-1: x\n- It never falls.", (1, 0), "this item does not start with an id"),
        ("| A-1 | x |\n| | It never falls. |", (1, 0), "this row does not start with an id"),
        ("A-1: It stops. A-2: It goes.", (0, 15), "A-2 is not at the start"),
        ("A-1: It stops.\n\nIt goes (A-2).", (2, 9), "A-2 is not at the start"),
        ('[{"id": "A-1", "text": "x", "parts": [{"id": "A-2", "text": "y"}]}]', (0, 8), "expected"),
        ("\n\n", (0, 0), "holds no requirement"),
        ('{"a":' * 100_000, (0, 0), "nests too deep"),
    ],
    ids=range(14),
)
def test_a_bad_document_gets_a_located_error(tmp_path, text, position, message):
    with pytest.raises(BadDocument, match=message) as caught:
        read(tmp_path, text)
    assert caught.value.source.position(caught.value.problem.location.span.start) == position


@pytest.mark.parametrize(
    "text", ["| Id | Text |\n|--|--|\n| R1 | Up. |\n| R2 | Down. |", "- R1 Up.\n- R2 Down.", "R1. Up.\nR2 - Down."]
)
def test_short_ids(tmp_path, text):
    assert dict(read(tmp_path, text).requirements) == {"R1": "Up.", "R2": "Down."}


def test_each_row_of_a_table_with_no_ids_is_a_requirement(tmp_path):
    found = read(tmp_path, "| Text | Owner |\n|--|--|\n| Up. | sales |\n| Down. | safety |")
    assert dict(found.requirements) == {"REQ-1": "Up.; sales", "REQ-2": "Down.; safety"}


def test_every_line_outside_the_requirements_is_accounted_for(tmp_path):
    found = read(tmp_path, "# Lift\nAbout a lift.\n\n- A-1: It stops, see A-7.\n  - gently\n\nIt shall not fall.")
    assert [found.source[span] for span in found.unread] == ["About a lift.", "It shall not fall."]
    assert [found.source[warning.location.span] for warning in found.warnings] == ["It shall not fall.", "A-7"]


@pytest.mark.parametrize(
    ("comment", "ids"),
    [
        ("// A-1", "A-1"),
        ("/* a_1, A-2 */", "A-1 A-2"),
        ("// A-1: The lift does not move, unlike in A-2.", "A-1"),
        ("// Implements A-1 and A-2", "A-1 A-2"),
        ("// the limit (A-2)", "A-2"),
        ("/*\n * Why.\n * [A-1] It stops.\n */", "A-1"),
        ("// A-1 is left to the next refinement", ""),
        ("// see A-1", ""),
        ("// TODO: A-1", ""),
        ("// A-1: not modelled yet", ""),
        ("// @A_1 doors = shut", ""),
        ("// invariant shut : doors; // (A-1)", ""),
    ],
)
def test_a_tag_ties_and_a_mention_does_not(comment, ids):
    assert tagged_in(comment, {name: pattern_for(name) for name in ("A-1", "A-2")}) == ids.split()


def test_no_word_of_a_text_is_lost(tmp_path):
    rng, leads = random.Random(3), ["", "", "- ", "# ", "  ", "A-{}: ", "- **B{}** ", "\n", "\n\n1. "]
    for _ in range(200):
        words = [f"w{'x' * number}" for number in range(8)]
        text = "first\n" + "\n".join(rng.choice(leads).format(n) + word for n, word in enumerate(words))
        try:
            found = read(tmp_path, text)
        except BadDocument as error:
            assert "does not start with an id" in str(error)
            continue
        kept = " ".join([found.background, *(requirement.text for requirement in found.requirements)])
        assert set(words) <= set(kept.split())


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("inv_FUN_1", ["FUN-1"]),
        ("fun1_b, and FUN-10.", ["FUN-1", "FUN-10"]),
        ("FUN-1a", ["FUN-1a"]),
        ("FUN-1.2 FUN-12 REFUN-1", []),
    ],
)
def test_an_id_is_found_however_a_label_spells_it(text, ids):
    assert named_in(text, {name: pattern_for(name) for name in ("FUN-1", "FUN-10", "FUN-1a")}) == ids
