import random

import pytest

from obligato.workspace.requirements import BadDocument, read_requirements
from obligato.workspace.ties import named_in, pattern_for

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
        ("\n\n", (0, 0), "holds no requirement"),
        ('{"a":' * 100_000, (0, 0), "nests too deep"),
    ],
    ids=range(9),
)
def test_a_bad_document_gets_a_located_error(tmp_path, text, position, message):
    with pytest.raises(BadDocument, match=message) as caught:
        read(tmp_path, text)
    assert caught.value.source.position(caught.value.problem.location.span.start) == position


def test_no_word_of_a_text_is_lost(tmp_path):
    rng, leads = random.Random(3), ["", "", "- ", "# ", "  ", "A-{}: ", "- **B{}** ", "\n", "\n\n1. "]
    for _ in range(200):
        words = [f"w{'x' * number}" for number in range(8)]
        text = "first\n" + "\n".join(rng.choice(leads).format(n) + word for n, word in enumerate(words))
        found = read(tmp_path, text)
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
