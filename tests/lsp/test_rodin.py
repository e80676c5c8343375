"""Rodin's files are shown as text, and its projects are imported and exported, from the editor."""

from lsprotocol import types

from tests.cli.running import put
from tests.lsp.editor import Buffer, initialise, told

CONTEXT = "context c\nconstants d\naxioms\n  @a d > 0  // The limit.\nend\n"


async def run(client, command, *paths):
    client.messages.clear()
    arguments = [path.as_uri() for path in paths]
    await client.workspace_execute_command_async(types.ExecuteCommandParams(f"obligato.{command}", arguments))
    return await told(client)


async def test_a_project_goes_to_rodin_and_back_but_never_past_unsaved_text(client, tmp_path):
    put(tmp_path, {"text/c.eventb": CONTEXT})
    rodin = tmp_path / "rodin"
    await initialise(client, verify="onDemand")
    assert "2 files written" in await run(client, "exportRodin", tmp_path / "text", rodin)
    xml = Buffer(client, (rodin / "c.buc").as_uri(), (rodin / "c.buc").read_text("utf-8"))
    assert (await xml.ask("obligato/text")).text == CONTEXT
    assert "1 file written" in await run(client, "importRodin", rodin, tmp_path / "again")
    assert (tmp_path / "again/c.eventb").read_text("utf-8") == CONTEXT
    assert "holds a Rodin project" in await run(client, "importRodin", rodin, rodin)

    xml.replace("</org.eventb.core.contextFile>", "")
    assert "of the XML is not shown" in (await xml.ask("obligato/text")).text
    assert "Save " in await run(client, "importRodin", rodin, tmp_path / "third")
    assert not (tmp_path / "third").exists()

    put(tmp_path, {"bad/c.eventb": CONTEXT.replace("> 0", ">")})
    message = await run(client, "exportRodin", tmp_path / "bad", tmp_path / "out")
    assert "nothing was written" in message
    assert "c.eventb:4: " in message
