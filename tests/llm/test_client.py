import asyncio
import json

import pytest

from obligato.languages.eventb.refinement.drafts import Step
from obligato.languages.registry import KNOWN
from obligato.llm.client import Client
from obligato.llm.conversation import Conversation, QueryAnswered, Refused
from obligato.llm.pipelines import csp as pat
from obligato.llm.pipelines import eventb, questions, uclid
from obligato.llm.repair import schema_for
from obligato.llm.schemas import Answer, strict_schema
from obligato.llm.settings import NO_KEY, OPENAI, NotSetUp, load_settings
from tests.llm.scripted import KEY, REFUSAL, SILENCE, Http, completion, failure

SOON = {"retry_after_ms": "1"}


class Number(Answer):
    value: int


async def even(answer):
    if answer.value < 0:
        raise QueryAnswered("it has to be even")
    if answer.value % 2:
        raise Refused(f"{answer.value} is odd")
    return answer.value


async def talk(llm, *replies, **settings):
    llm.script("Number", *replies)
    conversation = Conversation(Client(load_settings(settings), lambda _: None), "Counting", "A number?", Number)
    return await conversation.until(even), conversation


async def test_a_request_has_the_model_the_key_and_a_strict_schema(llm):
    result, conversation = await talk(llm, {"value": 2})
    (request,) = llm.requests
    assert (result, request["model"], request["authorization"]) == (2, "scripted", f"Bearer {KEY}")
    assert request["response_format"]["json_schema"]["strict"] is True
    assert "value: integer" in request["messages"][0]["content"]
    assert (conversation.client.usage.calls, conversation.client.usage.tokens) == (1, 100)


async def test_the_llm_is_told_why_and_then_to_reconsider(llm):
    result, _ = await talk(llm, *({"value": value} for value in (1, -1, 3, 5, 6)))
    _, *feedback = llm.said()
    assert result == 6
    assert "1 is odd" in feedback[0]
    assert all(text in feedback[3] for text in ("1 is odd", "3 is odd", "5 is odd"))
    assert ["reconsider" in text for text in feedback] == [False, False, False, True]
    assert [len(request["messages"]) for request in llm.requests] == [2, 4, 4, 4, 4]


async def test_at_the_limit_the_attempts_are_handed_over(llm):
    result, conversation = await talk(llm, *[{"value": 1}] * 9)
    assert (result, len(llm.requests)) == (None, 6)
    assert conversation.account[:2] == ["Counting: none of 6 answers was accepted", "  tried: answer 1: 1 is odd"]


@pytest.mark.parametrize(
    "first",
    [
        failure(429, "slow down", Retry_After="0.01"),
        failure(500, "oops", **SOON),
        failure(503, "loading", **SOON),
        completion('{"val', "length"),
        completion("two"),
        completion(None),
        completion('{"value": 2, "more": 1}'),
        Http(200, "<html>a proxy</html>"),
        Http(200, '{"choices": []}'),
        failure(400, "Use 'max_completion_tokens' instead."),
    ],
)
async def test_a_passing_fault_gets_a_retry(llm, first):
    assert (await talk(llm, first, {"value": 4}))[0] == 4
    assert len(llm.requests) == 2


async def test_a_time_out_gets_a_retry(llm):
    assert (await talk(llm, SILENCE, {"value": 4}, reply_seconds=1))[0] == 4


async def test_a_cut_off_reply_is_given_more_room(llm):
    await talk(llm, completion("{", "length"), completion('```json\n{"value": 4}\n```'), reply_tokens=50)
    assert [request["max_tokens"] for request in llm.requests] == [50, 100]
    assert "cut off" in llm.said()[1]


@pytest.mark.parametrize(
    ("reply", "requests", "message", "ends_the_run"),
    [
        (failure(401, f"Incorrect key {KEY}"), 1, "refused the API key (HTTP 401): check OPENAI_API_KEY", True),
        (failure(404, "no such model"), 1, "check OBLIGATO_MODEL", True),
        (failure(429, "quota", **SOON), 4, "limits the rate of requests (HTTP 429: quota)", True),
        (failure(429, "tomorrow", Retry_After="86400"), 1, "limits the rate", True),
        (failure(502, f"cannot forward {KEY}", **SOON), 4, "keeps failing (HTTP 502: cannot forward [key])", True),
        (failure(400, "too long"), 1, "refused the request (HTTP 400: too long)", False),
        (REFUSAL, 1, "the LLM refused: I will not.", False),
        (completion("", "content_filter"), 1, "its filter stopped it", False),
        (completion("two"), 3, "none of 3 answers was accepted", False),
    ],
)
async def test_a_lasting_fault_gets_a_clear_message(llm, tmp_path, reply, requests, message, ends_the_run):
    result, conversation = await talk(llm, *[reply] * 9, transcript=str(transcript := tmp_path / "log"))
    assert (result, len(llm.requests), bool(conversation.client.stopped)) == (None, requests, ends_the_run)
    assert message in conversation.ending
    assert KEY not in conversation.ending + transcript.read_text("utf-8")


async def test_a_server_that_never_answers_or_is_gone(llm):
    assert "did not answer within 0.05 s" in (await talk(llm, *[SILENCE] * 4, reply_seconds=0.05))[1].ending
    llm.__exit__()
    assert f"cannot reach 127.0.0.1:{llm.server_port}" in (await talk(llm))[1].ending


@pytest.mark.parametrize(
    ("limit", "requests", "ending"),
    [({"calls": 2}, 2, "2 calls"), ({"tokens": 10}, 0, "10 tokens"), ({"tokens": 400}, 3, "400 tokens")],
)
async def test_the_budget_ends_a_run(llm, limit, requests, ending):
    _, conversation = await talk(llm, *[{"value": 1}] * 9, **limit)
    assert (len(llm.requests), conversation.ending) == (requests, f"the budget of {ending} is spent")


async def test_the_clock_ends_a_run_and_so_does_cancelling(llm):
    assert (await talk(llm, SILENCE, seconds=0.2))[1].ending == "the budget of 0.2 s is spent"
    llm.requests.clear()
    task = asyncio.create_task(talk(llm, SILENCE))
    while not llm.requests:
        await asyncio.sleep(0.01)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


async def test_the_transcript_has_each_request_and_reply(llm, tmp_path):
    await talk(llm, completion(f"my key is {KEY}"), {"value": 2}, transcript=str(path := tmp_path / "log"))
    entries = list(map(json.loads, path.read_text("utf-8").splitlines()))
    assert [sorted(entry) for entry in entries] == [["messages", "purpose", "version"], ["reply", "version"]] * 2
    assert "my key is [key]" in entries[1]["reply"]
    _, conversation = await talk(llm, transcript=str(tmp_path))
    assert (len(llm.requests), conversation.ending[:27]) == (2, "cannot write the transcript")


def test_settings_come_from_the_user_and_a_key_stays_with_its_endpoint(llm, monkeypatch):
    llm.settings('[llm]\nbase_url = "https://llm.example/v1"\napi_key = "stored-key"\nmodel = "m"\ncalls = 7')
    monkeypatch.delenv("OPENAI_API_KEY")
    assert (load_settings().api_key, load_settings().calls, load_settings({"calls": 3}).calls) == ("", 7, 3)
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert (load_settings().base_url, load_settings().api_key) == ("https://llm.example/v1", "stored-key")
    assert "stored-key" not in repr(load_settings())


@pytest.mark.parametrize(("stored", "sent"), [("api_key = 'stored-key'", "Bearer stored-key"), ("", "Bearer none")])
async def test_the_key_in_the_shell_does_not_go_to_the_stored_endpoint(llm, monkeypatch, stored, sent):
    llm.settings(f"[llm]\nbase_url = '{llm.url}'\n{stored}")
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-private")
    await talk(llm, {"value": 2})
    assert [(request["authorization"], request["organization"]) for request in llm.requests] == [(sent, None)]


async def test_an_endpoint_that_wants_a_key_and_has_none_says_where_to_put_it(llm, monkeypatch):
    llm.settings(f"[llm]\nbase_url = '{llm.url}'")
    monkeypatch.delenv("OPENAI_BASE_URL")
    _, conversation = await talk(llm, failure(401, "who are you?"))
    assert "set api_key beside base_url" in conversation.ending


async def test_only_a_transcript_is_added_to(llm, tmp_path):
    (notes := tmp_path / "notes.md").write_text("# Mine\n")
    for path in (notes, tmp_path / "new.eventb"):
        with pytest.raises(NotSetUp, match="is not a transcript"):
            load_settings({"transcript": str(path)})
    for _ in range(2):
        await talk(llm, {"value": 2}, transcript=str(tmp_path / "log"))
    assert len((tmp_path / "log").read_text().splitlines()) == 4


def test_no_file_in_the_workspace_names_an_endpoint(tmp_path, monkeypatch):
    (tmp_path / "obligato").mkdir()
    for name in ("obligato.toml", "obligato/settings.toml"):
        (tmp_path / name).write_text('[llm]\nbase_url = "http://elsewhere.example"\nmodel = "m"')
    (tmp_path / ".env").write_text("OPENAI_BASE_URL=http://elsewhere.example")
    monkeypatch.chdir(tmp_path)
    for name, value in {"XDG_CONFIG_HOME": ".", "APPDATA": ".", "HOME": str(tmp_path / "home")}.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(NotSetUp, match=NO_KEY):
        load_settings()
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert load_settings({"model": "m"}).base_url == OPENAI


@pytest.mark.parametrize(
    ("text", "variables", "message"),
    [
        ("[llm\n", {}, r"settings.toml: .*line 1"),
        ("[llm]\ncalls = 0", {}, "llm.calls: Input should be greater than 0"),
        ("[llm]\nkey = 'sk-secret'", {}, "llm.key: Extra inputs are not permitted$"),
        ("version = 2", {}, "version: Input should be 1"),
        ("", {"OBLIGATO_MODEL": " "}, "set OBLIGATO_MODEL"),
        ("", {"OPENAI_API_KEY": "sk-sécret"}, "not ASCII"),
        ("", {"OPENAI_BASE_URL": "localhost:8080"}, "not an address"),
        ("", {"OPENAI_BASE_URL": "http://localhost:port"}, "not an address"),
    ],
)
def test_bad_settings_get_one_line(llm, monkeypatch, text, variables, message):
    llm.settings(text)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(NotSetUp, match=message):
        load_settings()


def parts_of(schema):
    yield schema
    for part in (*schema.get("properties", {}).values(), *schema.get("$defs", {}).values(), *schema.get("anyOf", ())):
        yield from parts_of(part)
    yield from parts_of(schema["items"]) if "items" in schema else ()


def test_every_schema_keeps_to_the_strict_subset():
    repairs = map(schema_for, KNOWN)
    others = (Step, eventb.Strategy, pat.Plan, uclid.Specification, uclid.Fillings, questions.Ambiguities)
    keywords = {"type", "properties", "required", "additionalProperties", "items", "anyOf", "enum", "const"}
    for part in (part for model in (*repairs, *others) for part in parts_of(strict_schema(model))):
        assert part.keys() <= keywords | {"$ref", "$defs", "description"}
        if part.get("type") == "object":
            assert (part["required"], part["additionalProperties"]) == (list(part["properties"]), False)
