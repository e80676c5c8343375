import pytest
from lsprotocol import types

from obligato.core.source import Source
from obligato.lsp.positions import Positions
from tests.llm.drafts import CAR_PARK
from tests.lsp.editor import Buffer, initialise, told
from tests.models import errors


def cursor(buffer, after=""):
    offset = buffer.text.rindex(after) + len(after)
    return Positions("utf-16").position(Source("", buffer.text), offset)


async def completions(buffer, after=""):
    parameters = types.CompletionParams(buffer.id, cursor(buffer, after))
    return {item.label: item for item in (await buffer.client.text_document_completion_async(parameters)).items}


def accept(buffer, item):
    edits = [item.text_edit, *(item.additional_text_edits or ())]
    for edit in sorted(edits, key=lambda edit: (edit.range.start, edit.range.end), reverse=True):
        buffer.change(edit.range, edit.new_text)


@pytest.mark.parametrize(
    ("typed", "rest"),
    [("refines park0", ""), ("refines pa", "\nend\n"), ("refines park0\n", ""), ("refines park0 ", "")],
)
async def test_a_header_completes_to_a_machine_whose_figure_comes_on_resolve(client, tmp_path, typed, rest):
    await initialise(client)
    buffer = Buffer(client, (tmp_path / "m.eventb").as_uri(), f"{CAR_PARK}\nmachine next {typed}{rest}")
    items = await completions(buffer, typed)
    assert list(items)[:2] == ["park0: extend every event", "park0: replace the counter cars by a set"]
    item = await client.completion_item_resolve_async(items["park0: replace the counter cars by a set"])
    assert item.detail == "10 of 10 obligations proved"
    assert item.text_edit.range.start.line == item.text_edit.range.end.line == cursor(buffer, typed).line
    accept(buffer, item)
    assert buffer.text.startswith(f"{CAR_PARK}\ncontext next_context\n")
    await buffer.lens_becomes("@inv3 cars = card(cars_set)", "✓ proved")
    assert errors(buffer.text) == []


async def test_ghost_text_extends_a_machine_of_another_file(client, tmp_path):
    (tmp_path / "park.eventb").write_text(CAR_PARK, "utf-8")
    result = await initialise(client)
    buffer = Buffer(client, (tmp_path / "next.eventb").as_uri(), "machine next refines park0")
    context = types.InlineCompletionContext(types.InlineCompletionTriggerKind.Automatic)
    (item,) = await client.text_document_inline_completion_async(
        types.InlineCompletionParams(context, buffer.id, cursor(buffer))
    )
    buffer.change(item.range, item.insert_text)
    await buffer.lens_becomes("event leave extends leave", "✓ nothing to prove")
    await buffer.run(item.command)
    assert await told(client) == "next: no obligation to prove"
    assert result.capabilities.inline_completion_provider is not None


async def test_the_word_refine_completes_to_a_refinement_but_not_within_a_formula(client, tmp_path):
    await initialise(client)
    buffer = Buffer(client, (tmp_path / "m.eventb").as_uri(), CAR_PARK + "refi")
    assert not [label for label in await completions(buffer, "@inv1 cars") if label.startswith("refine ")]
    items = await completions(buffer)
    assert items["refine park0 by LLM"].command.command == "obligato.refineByLlm"
    accept(buffer, items["refine park0: add a step before enter"])
    await buffer.lens_becomes("convergent event prepare_enter", "✓ 1 proved")


async def test_a_code_action_proves_the_refinement_and_adds_it(client, tmp_path):
    await initialise(client)
    buffer = Buffer(client, (tmp_path / "m.eventb").as_uri(), CAR_PARK)
    assert len(await buffer.actions(buffer.range_of("park0"), "refactor")) == 6
    split, step = await buffer.actions(buffer.range_of("leave"), "refactor")
    assert split.title == "Refine park0: split leave into the cases cars = 1 and cars ≠ 1"
    assert (await client.code_action_resolve_async(step)).title.endswith("leave (1 of 1 obligation proved)")
    await buffer.run(step.command)
    buffer.apply(client.edits[0])
    assert buffer.text.startswith(CAR_PARK + "\nmachine park1 refines park0\n")
    assert await told(client) == "park1: 1 of 1 obligation proved"


async def test_a_file_of_one_component_gets_a_new_file_beside_it(client, tmp_path):
    await initialise(client)
    buffer = Buffer(client, (tmp_path / "park0.bumx").as_uri(), CAR_PARK)
    await buffer.run((await buffer.actions(buffer.range_of("park0"), "refactor"))[0].command)
    assert (tmp_path / "park1.eventb").read_text("utf-8").startswith("machine park1 refines park0")
    assert client.edits == []
