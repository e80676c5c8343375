import re
import textwrap

import pytest
from lsprotocol import types

from obligato.core.source import Source
from obligato.core.vocabulary import vocabulary
from obligato.languages.eventb.format import formatted
from obligato.languages.eventb.syntax.formula.lexicon import displayable, lexicon
from obligato.languages.eventb.syntax.keywords import HARD
from tests.editors import typing_table
from tests.lsp.editor import Buffer, initialise

OPTIONS = types.FormattingOptions(2, True)
UNICODE = "context c\nconstants x in\naxioms\n  @a x ∈ ℕ\n  §\nend\n"
ASCII = UNICODE.replace("∈ ℕ", ": NAT")


async def typed(client, tmp_path, template, keys, **settings):
    """Return the line that these keys leave, with the server's edits after each space."""
    await initialise(client, verify="onDemand", **settings)
    buffer = Buffer(client, (tmp_path / "c.eventb").as_uri(), template.replace("§", ""))

    def cursor():
        return types.Position(4, len(buffer.text.split("\n")[4]))

    for key in keys:
        buffer.change(types.Range(cursor(), cursor()), key)
        parameters = types.DocumentOnTypeFormattingParams(buffer.id, cursor(), key, OPTIONS)
        for edit in reversed(await client.text_document_on_type_formatting_async(parameters) if key == " " else []):
            buffer.change(edit.range, edit.new_text)
    return buffer, buffer.text.split("\n")[4].strip()


@pytest.mark.parametrize(
    ("template", "keys", "settings", "line"),
    [
        (UNICODE, "@b: x |-> 1 : NAT**INT & x <= 3 or not x : {} ", {}, "@b: x ↦ 1 ∈ ℕ×ℤ ∧ x ≤ 3 ∨ ¬ x ∈ ∅"),
        (UNICODE, "@b x \\notin 1..2 \\in // a : b ", {}, "@b x ∉ 1‥2 ∖in // a : b"),
        (UNICODE.replace(" in\n", "\n"), "@b x \\in f <+ g ", {}, "@b x ∈ f <+ g"),
        (ASCII, "@b x : NAT1 ", {}, "@b x : NAT1"),
        (ASCII, "@b x : NAT1 ", {"symbols": "unicode"}, "@b x ∈ ℕ1"),
        (UNICODE, "@b x : NAT1 ", {"symbols": "ascii"}, "@b x : NAT1"),
        (UNICODE.replace("@a x ∈ ℕ", ""), "@b x : NAT ", {}, "@b x ∈ ℕ"),
        (UNICODE.replace("x ∈ ℕ", "x <= 1"), "@b x : NAT ", {}, "@b x ∈ ℕ"),
    ],
)
async def test_typed_ascii_becomes_unicode_where_the_file_or_the_user_wants_it(
    client, tmp_path, template, keys, settings, line
):
    assert (await typed(client, tmp_path, template, keys, **settings))[1] == line


@pytest.mark.parametrize(("template", "symbol"), [(UNICODE, "↦"), (ASCII, "|->")])
async def test_a_backslash_completes_to_a_symbol(client, tmp_path, template, symbol):
    buffer, _ = await typed(client, tmp_path, template, "@b x \\map")
    completions = await client.text_document_completion_async(
        types.CompletionParams(buffer.id, buffer.range_of("\\map").end)
    )
    (edit,) = [item.text_edit for item in completions.items if item.label == "\\mapsto"]
    assert (edit.new_text, edit.range) == (symbol, buffer.range_of("\\map"))


async def test_a_file_converts_both_ways_and_is_formatted(client, tmp_path):
    await initialise(client, verify="onDemand")
    buffer = Buffer(client, (tmp_path / "c.eventb").as_uri(), original := UNICODE.replace("§", "@b   x≥0 // x ≥ 0"))
    for title, wanted in (
        ("Convert to ASCII", ASCII.replace("§", "@b   x>=0 // x ≥ 0")),
        ("Convert to Unicode", original),
    ):
        actions = {action.title: action for action in await buffer.actions(buffer.range_of("@a"), "source")}
        await buffer.run(actions[title].command)
        buffer.apply(client.edits.pop())
        assert buffer.text == wanted
    for edit in reversed(
        await client.text_document_formatting_async(types.DocumentFormattingParams(buffer.id, OPTIONS))
    ):
        buffer.change(edit.range, edit.new_text)
    assert "  @b x ≥ 0  // x ≥ 0\n" in buffer.text


def test_every_operator_is_explained_with_a_spelling_that_the_parser_reads():
    for first, *others in lexicon().spellings.values():
        if first not in ",()[]{}":
            word = vocabulary("eventb")[displayable(first)]
            assert word.meaning
            assert word.text.isascii() or (word.name and word.ascii in (others or ["{}"]))


def test_the_table_of_the_plug_ins_is_up_to_date():
    assert typing_table.PATH.read_text("utf-8") == typing_table.table_text(), "run `make docs`"
    assert typing_table.by_word(typing_table.KEYWORDS).keys() >= HARD


@pytest.mark.parametrize("keyword", ["context", "machine", "event", "event with parameters"])
def test_a_snippet_is_laid_out_as_fmt_would(keyword):
    text = re.sub(r"\$\{\d:(.*?)\}", r"\1", vocabulary("eventb")[keyword].snippet).replace("$0", "x ≔ 1") + "\n"
    if keyword.startswith("event"):
        text = f"machine m\nevents\n{textwrap.indent(text, '  ')}end\n"
    assert formatted(Source("m.eventb", text)).text == text


async def test_a_choice_of_spelling_wins_over_the_file_and_shadowed_words_are_reported(client, tmp_path):
    buffer, _ = await typed(client, tmp_path, ASCII, "@b x \\map")
    assert (await buffer.status("done")).shadowed == ["in"]
    await buffer.command("chooseSymbols", buffer.uri, "unicode")
    parameters = types.CompletionParams(buffer.id, buffer.range_of("\\map").end)
    completions = await client.text_document_completion_async(parameters)
    assert [item.text_edit.new_text for item in completions.items if item.label == "\\mapsto"] == ["↦"]
