"""The models that are not open are verified too, and their verdicts follow every change."""

import shutil

import pytest
from lsprotocol import types

from obligato.lsp.workspace.closed_models import MOST_MODELS, MOST_MODELS_OF_A_FOLDER
from tests.cli.running import put
from tests.lsp.editor import Buffer, eventually, initialise, tell_of, told

CONTEXT = "context c constants d axioms @a d > 0 end"
MACHINE = "machine m sees c invariants theorem @t d > 0 event INITIALISATION end end"
DEADLOCK = "P = a -> Stop;\n#assert P deadlockfree;\n"


async def start(client, tmp_path, files, **settings):
    put(tmp_path, files)
    await initialise(client, folders=[tmp_path], watches=True, wants=["workspace", "synced"], jobs=1, **settings)


async def status_of(client, path, state="done", **counts):
    """Wait for such a status of a closed model."""

    async def probe():
        status = client.statuses.get(path.as_uri())
        is_wanted = status and (status.version, status.state) == (None, state)
        return is_wanted and counts.items() <= status.counts._asdict().items() and status

    return await eventually(probe)


async def listed(client, *paths):
    async def probe():
        workspace = client.workspace
        return workspace and not workspace.isSearching and set(workspace.closed) == {path.as_uri() for path in paths}

    await eventually(probe)


async def synced(client, change):
    """Make a change, and wait until the server has withdrawn what that outdates."""
    client.history.clear()
    result = change()

    async def probe():
        return any(hasattr(message, "uris") for message in client.history)

    await eventually(probe)
    return result


def codes(client, path):
    return [diagnostic.code for diagnostic in client.diagnostics.get(path.as_uri(), ())]


async def test_a_closed_model_follows_the_text_that_it_rests_on(client, tmp_path):
    await start(client, tmp_path, {"c.eventb": CONTEXT, "m.eventb": MACHINE, "other/p.csp": DEADLOCK})
    machine, process = tmp_path / "m.eventb", tmp_path / "other/p.csp"
    await status_of(client, machine, proved=1)
    await status_of(client, process, failed=1)
    assert codes(client, process) == ["refuted"]

    context = await synced(client, lambda: Buffer(client, (tmp_path / "c.eventb").as_uri(), CONTEXT))
    assert machine.as_uri() in client.statuses, "opening a file changes no text"
    await synced(client, lambda: context.replace("d > 0", "d ≥ 0"))
    assert machine.as_uri() not in client.statuses
    assert codes(client, process) == ["refuted"]
    await status_of(client, machine, failed=1)
    assert codes(client, machine) == ["refuted"]

    # The unsaved text goes with its buffer.
    await synced(client, lambda: client.text_document_did_close(types.DidCloseTextDocumentParams(context.id)))
    assert (machine.as_uri() in client.statuses, codes(client, machine)) == (False, [])
    closed = await status_of(client, machine, proved=1)
    opened = await Buffer(client, machine.as_uri(), MACHINE).status()
    assert opened.checks == closed.checks


async def test_changes_on_disk_deletions_and_renames_are_followed(client, tmp_path):
    await start(client, tmp_path, {"a/c.eventb": CONTEXT, "a/m.eventb": MACHINE, ".hidden/p.csp": DEADLOCK})
    old, new = tmp_path / "a", tmp_path / "b"
    await status_of(client, old / "m.eventb", proved=1)
    await synced(client, lambda: tell_of(client, tmp_path / ".git/index.lock", old / "notes.txt"))
    assert (old / "m.eventb").as_uri() in client.statuses

    (old / "c.eventb").write_text(CONTEXT.replace(">", "≥"), "utf-8")
    await synced(client, lambda: tell_of(client, old / "c.eventb"))
    assert (old / "m.eventb").as_uri() not in client.statuses
    await status_of(client, old / "m.eventb", failed=1)

    old.rename(new)
    await synced(client, lambda: tell_of(client, old, new))
    assert codes(client, old / "m.eventb") == []
    await listed(client, new / "c.eventb", new / "m.eventb")
    await status_of(client, new / "m.eventb", failed=1)

    (new / "c.eventb").unlink()
    await synced(client, lambda: tell_of(client, new / "c.eventb"))
    assert (await status_of(client, new / "m.eventb")).errors
    shutil.rmtree(new)
    await synced(client, lambda: tell_of(client, new))
    await listed(client)
    assert codes(client, new / "m.eventb") == []


async def test_without_solvers_a_closed_model_shows_its_errors_and_cached_verdicts(client, tmp_path):
    files = {"p.csp": DEADLOCK.replace("a ->", f"e{abs(hash(tmp_path))} ->"), "bad.ucl": "module {"}
    (tmp_path / "gone.eventb").symlink_to(tmp_path / "nowhere")
    await start(client, tmp_path, files, verify="onDemand")
    await status_of(client, tmp_path / "p.csp", "waiting", pending=1)
    assert (codes(client, tmp_path / "bad.ucl")[0], codes(client, tmp_path / "gone.eventb")) == (
        "syntax",
        ["unreadable"],
    )
    await client.workspace_execute_command_async(types.ExecuteCommandParams("obligato.verify"))
    await status_of(client, tmp_path / "p.csp", failed=1)

    await client.workspace_execute_command_async(types.ExecuteCommandParams("obligato.pause"))
    await synced(client, lambda: tell_of(client, tmp_path / "p.csp"))
    await status_of(client, tmp_path / "p.csp", failed=1)

    client.workspace_did_change_configuration(types.DidChangeConfigurationParams({"scope": "openFiles"}))
    await listed(client)
    assert codes(client, tmp_path / "p.csp") == []


async def test_a_generated_file_counts_only_without_its_source(client, tmp_path):
    await start(client, tmp_path, {"c.bucx": "context c end", "c.buc": "<generated/>"}, verify="onDemand")
    await listed(client, tmp_path / "c.bucx")
    (tmp_path / "c.bucx").unlink()
    tell_of(client, tmp_path / "c.bucx")
    await listed(client, tmp_path / "c.buc")


@pytest.mark.parametrize(("name", "limit"), [("{}/p.csp", MOST_MODELS), ("p{}.csp", MOST_MODELS_OF_A_FOLDER)])
async def test_a_workspace_past_a_limit_says_how_many_models_are_left_out(client, tmp_path, name, limit):
    await start(client, tmp_path, {name.format(number): "" for number in range(limit + 3)}, verify="onDemand")
    assert "The last 3 models will be verified only when opened" in await told(client)

    async def probe():
        return client.workspace.more and client.workspace

    workspace = await eventually(probe)
    assert (len(workspace.closed), workspace.more) == (limit, 3)


async def test_any_client_can_ask_for_the_diagnostics_of_closed_models(client, tmp_path):
    put(tmp_path, {"p.csp": DEADLOCK})
    await initialise(client, folders=[tmp_path], scope="workspace")
    buffer = Buffer(client, (tmp_path / "q.csp").as_uri(), DEADLOCK)
    await buffer.status()

    async def probe():
        return codes(client, tmp_path / "p.csp") == ["refuted"]

    await eventually(probe)
    assert (list(client.statuses), client.workspace) == ([buffer.uri], None)
