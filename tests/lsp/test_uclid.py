from pathlib import Path

from lsprotocol import types

from obligato.lsp.positions import path_of
from tests.lsp.editor import Buffer, eventually, initialise
from tests.models import EXAMPLES

CROSSING = (EXAMPLES / "traffic-light/crossing.ucl").read_text("utf-8")
SAFE = "invariant safe : walk ==> cars == red;"


async def execute(client, command):
    await client.workspace_execute_command_async(types.ExecuteCommandParams(command.command, command.arguments))


async def test_break_a_model_see_the_trace_mend_it_and_see_it_proved(client, tmp_path):
    await initialise(client)
    buffer = Buffer(client, (tmp_path / "crossing.ucl").as_uri(), CROSSING.replace("green, button;", "green, false;"))
    await buffer.lens_becomes(SAFE, "✓ proved")
    await buffer.lens_becomes("property[LTL] red_ends : G(cars == red ==> F(cars == green));", "≈ holds to depth 8")

    buffer.replace("walk' = green, false;", "walk' = green, button;")
    mark = await buffer.diagnostic("fails at step 5")
    assert mark.range == buffer.range_of("walk ==> cars == red")
    assert [line.split()[:2] for line in mark.message.split("\n")[1:]] == [
        ["(3", "earlier"],
        ["button", "cars"],
        *(["step", str(step)] for step in (3, 4, 5)),
    ]
    await buffer.lens_becomes(SAFE, "✗ fails at step 5")
    await execute(client, (await buffer.lenses())[SAFE])

    async def shown():
        return client.shown_documents

    assert "step 0" in Path(path_of((await eventually(shown))[0].uri)).read_text("utf-8")

    buffer.replace("green, button;", "green, false;")
    await buffer.lens_becomes(SAFE, "✓ proved")
    assert not client.diagnostics[buffer.uri]


async def test_dead_code_is_greyed_out(client, tmp_path):
    await initialise(client)
    text = "module main { var n : integer; next { if (n != n) { n' = 1; } } }"
    buffer = Buffer(client, (tmp_path / "m.ucl").as_uri(), text)
    mark = await buffer.diagnostic("no run reaches this")
    assert (mark.range, list(mark.tags)) == (buffer.range_of("{ n' = 1; }"), [types.DiagnosticTag.Unnecessary])


async def test_a_quick_fix_names_the_files_of_a_model_in_the_folder_above(client, tmp_path):
    await initialise(client)
    (tmp_path / "tests").mkdir()
    core = "module core { var n : common.word; init { n = 1;\nassert n > 0;\n} }"
    for name, text in {
        "common": "module common { type word = integer; }",
        "old": "module common { }",
        "core": core,
    }.items():
        (tmp_path / f"{name}.ucl").write_text(text)
    text = "module main { instance c : core();\ninvariant p : c.n == 1;\ncontrol { induction; } }"
    (path := tmp_path / "tests/one.ucl").write_text(text)
    buffer = Buffer(client, path.as_uri(), text)
    fixes = await buffer.quick_fixes((await buffer.diagnostic("no module")).range)
    assert [fix.title.split()[3] for fix in fixes] == ["../common.ucl", "../old.ucl"]
    await buffer.run(fixes[0].command)
    settings = 'version = 1\n\n[[uclid.model]]\nfiles = ["common.ucl", "core.ucl", "tests/one.ucl"]\n'
    assert (tmp_path / "obligato.toml").read_text() == settings
    await buffer.lens_becomes("invariant p : c.n == 1;", "✓ proved")

    library = Buffer(client, (tmp_path / "core.ucl").as_uri(), core)
    await library.lens_becomes("assert n > 0;", "✓ proved")
    library.replace("n = 1", "n = 0")
    await library.lens_becomes("assert n > 0;", "✗ fails at step 0")
    await buffer.lens_becomes("invariant p : c.n == 1;", "✗ fails at step 0")
