import asyncio

import pytest_lsp
from lsprotocol import types

from obligato.llm.settings import NO_KEY
from tests.llm import drafts
from tests.llm.scripted import SILENCE, failure, saved
from tests.llm.test_mending import FACTORS, RIGHT, WRONG
from tests.lsp.editor import Buffer, config, eventually, initialise, told


@pytest_lsp.fixture(config=config())
async def editor(llm, lsp_client: pytest_lsp.LanguageClient):
    """Started after `llm`, so that it has the scripted server in its environment."""
    await initialise(lsp_client)
    yield
    await lsp_client.shutdown_session()


async def asking(client, tmp_path):
    buffer = Buffer(client, (tmp_path / "m.eventb").as_uri(), FACTORS)
    fixes = await buffer.quick_fixes((await buffer.diagnostic("is refuted")).range)
    return buffer, next(fix.command for fix in fixes if fix.title == "Ask the LLM for a fix")


async def test_nothing_is_sent_until_the_user_asks_for_a_fix(llm, editor, tmp_path):
    llm.script("Repair", WRONG, RIGHT)
    buffer, command = await asking(editor, tmp_path)
    assert llm.requests == []
    await buffer.run(command)
    assert "2 LLM calls, 200 tokens" in editor.questions[0].message
    buffer.apply(editor.edits[0])
    await buffer.lens_becomes("events event INITIALISATION then @first p, q ≔ 17, 23 end", "✓ 2 proved")


async def test_the_server_answers_while_it_waits_and_the_user_can_cancel(llm, editor, tmp_path):
    llm.script("Repair", SILENCE)
    buffer, command = await asking(editor, tmp_path)
    running = asyncio.create_task(buffer.run(command))

    async def waiting():
        said = {token: [getattr(r, "message", "") or "" for r in own] for token, own in editor.progress_reports.items()}
        return llm.requests and [token for token, own in said.items() if any("call 1 of 100" in m for m in own)]

    (token,) = await eventually(waiting)
    assert await buffer.lenses()
    editor.window_work_done_progress_cancel(types.WorkDoneProgressCancelParams(token))
    await running
    assert (editor.edits, len(llm.requests)) == ([], 1)


async def test_with_no_key_there_is_a_hint(client, tmp_path):
    await initialise(client)
    buffer, command = await asking(client, tmp_path)
    await buffer.run(command)
    assert await told(client) == NO_KEY


@pytest_lsp.fixture(config=config())
async def editor_with_set_up(llm, lsp_client: pytest_lsp.LanguageClient):
    await initialise(lsp_client, wants=["llmSetUp"])
    yield
    await lsp_client.shutdown_session()


async def failure_shown(llm, client, tmp_path):
    llm.script("Repair", failure(401, "no"))
    buffer, _ = await asking(client, tmp_path)
    failed = next(check for check in (await buffer.status()).checks if check.mark == "failed")
    (goal,) = (await buffer.ask("obligato/goal", check=failed.id)).goals
    await buffer.run(next(command for command in goal.commands if command.title == "Ask the LLM"))
    text = await told(client)
    assert types.MessageType(client.messages[-1].type) is types.MessageType.Error
    assert text.startswith("The LLM failed: 127.0.0.1")
    return text


async def test_a_failing_endpoint_is_an_error_that_leads_with_its_cause(llm, editor, tmp_path):
    assert (await failure_shown(llm, editor, tmp_path)).endswith("(HTTP 401): check OPENAI_API_KEY")


async def test_a_client_that_sets_up_the_llm_is_told_of_no_variable(llm, editor_with_set_up, tmp_path):
    assert (await failure_shown(llm, editor_with_set_up, tmp_path)).endswith("refused the API key (HTTP 401)")


async def test_the_llm_refines_from_the_requirements_beside_the_model(llm, editor, tmp_path):
    saved(tmp_path / "requirements.md", drafts.REQUIREMENTS)
    llm.script("Step", drafts.second_step("free = cars"), drafts.second_step())
    buffer = Buffer(editor, (tmp_path / "m.eventb").as_uri(), drafts.CAR_PARK)
    await buffer.run((await buffer.actions(buffer.range_of("park0"), "refactor"))[-1].command)
    assert editor.questions[0].message.startswith("park1: 5 of 5 obligations proved (2 LLM calls")
    buffer.apply(editor.edits[0])
    await buffer.lens_becomes("@glue free = 3 − cars", "✓ proved")


async def test_the_command_synthesizes_and_asks_its_questions(llm, editor, tmp_path):
    llm.script("Ambiguities", drafts.ONE_QUESTION)
    llm.script("Plan", drafts.PLAN)
    llm.script("Processes", {"text": "System() = Nowhere();"}, {"text": drafts.PROCESSES})
    arguments = [saved(tmp_path / "park.md", drafts.REQUIREMENTS).as_uri(), "pat", (tmp_path / "out").as_uri()]
    await editor.workspace_execute_command_async(types.ExecuteCommandParams("obligato.synthesize", arguments))
    assert (await told(editor)).startswith("PDR 100% (3 of 3); RC 100% (3 of 3); RF 100% (3 of 3)")
    assert editor.questions[0].message == "Does it start empty?"
    assert editor.shown_documents[0].uri == (tmp_path / "out/park.csp").as_uri()
