import pytest
from lsprotocol import types

from tests.lsp.editor import Buffer, initialise, told
from tests.models import BROKEN_BRIDGE

DEEP = """module main {
  var x : integer;
  init { x = 0; }
  next { x' = x + 1; }
  invariant p : CLAIM;
  control { bmc(2); }
}
"""
ENDLESS = "var n = 0;\nP = up{n = n + 1} -> P;\n#assert P |= []<> up;\nQ = a -> Q;\n"
FAIR = "P = a -> P;\nQ = b -> Q;\nS = P ||| Q;\n#assert S |= []<> a;\n"


def marks(status):
    return {check.mark for check in status.checks}


def configure(client, **settings):
    client.workspace_did_change_configuration(types.DidChangeConfigurationParams({"obligato": settings}))


def save(buffer):
    buffer.client.text_document_did_save(types.DidSaveTextDocumentParams(buffer.id))


async def test_on_save_an_edit_waits_and_known_verdicts_stay(client, tmp_path):
    await initialise(client, verify="onSave")
    buffer = Buffer(client, (tmp_path / "m.eventb").as_uri(), BROKEN_BRIDGE)
    assert marks(await buffer.status()) == {"proved", "unknown", "failed"}
    buffer.replace("n + 1", "n + 0")
    assert marks(await buffer.status("waiting")) == {"proved", "unknown", "pending"}
    save(buffer)
    assert marks(await buffer.status()) == {"proved"}


async def test_on_demand_nothing_runs_until_it_is_asked_for_or_the_setting_changes(client, tmp_path):
    await initialise(client, verify="onDemand")
    buffer = Buffer(client, (tmp_path / "m.eventb").as_uri(), BROKEN_BRIDGE)
    save(buffer)
    assert marks(await buffer.status("waiting")) == {"pending"}
    await buffer.command("verify", buffer.uri)
    assert "failed" in marks(await buffer.status())
    buffer.replace("n + 1", "n + 0")
    await buffer.status("waiting")
    configure(client, verify="onType", jobs=1, timeout="soon")
    assert marks(await buffer.status()) == {"proved"}
    assert "'timeout' must be a number" in await told(client)


async def test_pause_stop_and_resume(client, tmp_path):
    await initialise(client, timeout=600, jobs=1)
    buffer = Buffer(client, (tmp_path / "m.csp").as_uri(), ENDLESS)
    await buffer.status("running")
    await buffer.command("stop")
    await buffer.status("waiting")
    await buffer.command("pause")
    buffer.replace("#assert P |= []<> up", "#assert Q deadlockfree")
    assert marks(await buffer.status("paused")) == {"pending"}
    await buffer.command("resume")
    assert marks(await buffer.status()) == {"proved"}


@pytest.mark.parametrize(
    ("claim", "mark", "text"), [("x >= 0", "proved", "proved"), ("x < 30", "failed", "fails at step 30")]
)
async def test_a_bounded_check_runs_on_without_a_limit(client, tmp_path, claim, mark, text):
    await initialise(client)
    buffer = Buffer(client, (tmp_path / "m.ucl").as_uri(), DEEP.replace("CLAIM", claim))
    assert marks(await buffer.status()) == {"bounded"}
    (action,) = await buffer.quick_fixes(buffer.range_of(claim))
    assert action.title == "Run bmc/step 2/property p without a limit"
    await buffer.run(action.command)
    status = await buffer.status(wanted=lambda status: mark in marks(status))
    assert [(subject.mark, subject.text) for subject in status.subjects] == [(mark, text)]
    # The search for fixes could only check to the depth asked for, where anything passes.
    assert not [action for action in await buffer.quick_fixes(buffer.range_of(claim)) if action.edit]


async def test_a_run_without_a_limit_survives_only_the_edits_that_leave_its_check_alone(client, tmp_path):
    await initialise(client, timeout=1)
    buffer = Buffer(client, (tmp_path / "m.csp").as_uri(), ENDLESS)
    (check,) = (await buffer.status()).checks
    assert check.standing == "cut short"
    await buffer.command("runWithoutLimit", buffer.uri, check.id)

    def runs_on(status):
        return status.checks and "running without a limit" in status.checks[0].reason

    buffer.replace("Q = a", "// More.\nQ = = b")
    await buffer.status(wanted=lambda status: status.errors)
    buffer.replace("= = b", "= b")
    assert marks(await buffer.status("running", runs_on)) == {"pending"}
    buffer.replace("n + 1", "n + 2")
    await buffer.status(wanted=lambda status: not runs_on(status))
    buffer.replace("n + 2", "n + 1")
    assert not runs_on(await buffer.status())


async def test_project_settings_win_and_change_with_their_file(client, tmp_path):
    await initialise(client, fairness="none")
    buffer, settings = Buffer(client, (tmp_path / "m.csp").as_uri(), FAIR), tmp_path / "obligato.toml"
    assert marks(await buffer.status()) == {"failed"}

    def write(text):
        settings.write_text(text)
        event = types.FileEvent(settings.as_uri(), types.FileChangeType.Changed)
        client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    write('[check]\nfairness = "weak"\n')
    await buffer.status(wanted=lambda status: marks(status) == {"proved"})
    write('[check]\n# fairnes\nfairnes = "weak"\n')
    (note,) = (await buffer.diagnostic("did you mean 'fairness'?")).related_information
    assert (note.location.uri, note.location.range.start.line) == (settings.as_uri(), 2)


async def test_verdicts_are_withdrawn_before_anything_else_when_a_file_changes_on_disk(client, tmp_path):
    (context := tmp_path / "c.eventb").write_text("context c constants k axioms @a k = 1 end")
    await initialise(client)
    buffer = Buffer(client, (tmp_path / "d.eventb").as_uri(), "context d extends c axioms theorem @t k > 0 end")
    assert marks(await buffer.status()) == {"proved"}
    context.write_text("context c constants k axioms @a k = 0 end")
    client.history.clear()
    event = types.FileEvent(context.as_uri(), types.FileChangeType.Changed)
    client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    await buffer.status(wanted=lambda status: marks(status) == {"failed"})
    assert client.history[0].checks == []


async def test_a_buffer_with_no_file_and_no_folder_is_verified(client):
    await initialise(client)
    assert "failed" in marks(await Buffer(client, "untitled:Untitled-1", BROKEN_BRIDGE).status())
