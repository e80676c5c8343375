"""Asks an LLM for structured answers, over Chat Completions, within a budget."""

import asyncio
import json
import os
import re
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import Any, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from obligato.core.messages import counted, shortened
from obligato.llm.schemas import faults_in, strict_schema
from obligato.llm.settings import OPENAI, Settings

Model = TypeVar("Model", bound=BaseModel)
Message = dict[str, str]
TRANSCRIPT_VERSION = 1
RETRIES = 3
CHARACTERS_PER_TOKEN = 3
# A shorter one is a local server's placeholder, and hiding it would garble ordinary words.
SHORTEST_SECRET = 8
FENCED = re.compile(r"\s*```\w*\s(.*)```\s*", re.DOTALL)


class Stopped(Exception):
    """The run can ask nothing more."""


class Declined(Exception):
    """This question will get no answer, though another may."""


class Unusable(Exception):
    """The reply cannot be read, but asking again may give one that can."""


@dataclass
class Usage:
    calls: int = 0
    tokens: int = 0
    seconds: float = 0.0

    def __str__(self) -> str:
        return f"{counted(self.calls, 'LLM call')}, {self.tokens:,} tokens, {self.seconds:.0f} s"


class Content(BaseModel):
    content: str | None = None
    refusal: str | None = None


class Choice(BaseModel):
    message: Content
    finish_reason: str | None = None


class Counts(BaseModel):
    total_tokens: int | None = None


class Completion(BaseModel):
    """The parts of a chat completion that are used. The openai package does not validate what a server sends."""

    choices: list[Choice]
    usage: Counts | None = None


class Client:
    """Asks the LLM on behalf of one run, and keeps that run within its budget."""

    def __init__(self, settings: Settings, report: Callable[[str], None]) -> None:
        self.settings, self.report, self.usage = settings, report, Usage()
        self.stopped = ""
        self.endpoint_fault = ""
        """This says what is wrong with the endpoint or the key, without the advice that `stopped` adds."""
        self.reply_tokens, self.is_timing = settings.reply_tokens, False
        # Ollama ignores the newer name, and OpenAI's later models refuse the older.
        self.limit_name = "max_completion_tokens" if settings.base_url.rstrip("/") == OPENAI else "max_tokens"

    def stop(self, reason: str) -> Stopped:
        """Note that the run can ask nothing more, and return the exception to raise."""
        self.stopped = self.stopped or self.scrubbed(reason)
        return Stopped(self.stopped)

    def stop_for_fault(self, fault: str, advice: str = "") -> Stopped:
        """Stop because the endpoint cannot be used as it is set up."""
        self.endpoint_fault = self.endpoint_fault or self.scrubbed(fault)
        return self.stop(f"{fault}: {advice}" if advice else fault)

    def scrubbed(self, text: str) -> str:
        """Return the text with the API key hidden."""
        key = self.settings.api_key
        return text.replace(key, "[key]") if len(key) >= SHORTEST_SECRET else text

    @asynccontextmanager
    async def timed(self) -> AsyncIterator[None]:
        """Count the time inside against the budget. The clock runs only here, so waiting for the user costs nothing."""
        if self.is_timing:
            yield
            return
        self.is_timing, start = True, time.monotonic()
        limit = asyncio.timeout(self.settings.seconds - self.usage.seconds)
        try:
            async with limit:
                yield
        except TimeoutError:
            if not limit.expired():
                raise
            raise self.stop(f"the budget of {self.settings.seconds:g} s is spent") from None
        finally:
            self.is_timing = False
            self.usage.seconds += time.monotonic() - start

    async def ask(self, purpose: str, messages: Sequence[Message], schema: type[Model]) -> Model:
        """Return the LLM's answer, validated against the schema. Raises Stopped, Declined or Unusable."""
        settings, usage = self.settings, self.usage
        asked = sum(len(message["content"]) for message in messages) // CHARACTERS_PER_TOKEN
        if self.stopped or usage.calls >= settings.calls:
            raise self.stop(f"the budget of {counted(settings.calls, 'call')} is spent")
        if (room := settings.tokens - usage.tokens - asked) <= 0:
            raise self.stop(f"the budget of {settings.tokens:,} tokens is spent")
        self.record(purpose=purpose, messages=messages)
        self.report(f"{purpose} (call {usage.calls + 1} of {settings.calls}, {usage.tokens:,} tokens so far)")
        usage.calls += 1
        try:
            body = await self.send(messages, schema, min(room, self.reply_tokens))
        except (Stopped, Declined) as error:
            self.record(error=str(error))
            raise
        self.record(reply=body)
        return self.answer_in(self.scrubbed(body), schema, asked)

    async def send(self, messages: Sequence[Message], schema: type[BaseModel], most_tokens: int) -> str:
        """Return the body of the reply. The package retries a 429, a 5xx and a time-out, and honours Retry-After."""
        openai, settings = await asyncio.to_thread(import_module, "openai"), self.settings
        form = {"name": schema.__name__, "strict": True, "schema": strict_schema(schema)}
        options: dict[str, Any] = {
            "timeout": settings.reply_seconds,
            "max_retries": RETRIES,
            "base_url": settings.base_url,
        }
        host = urlsplit(settings.base_url).netloc.rpartition("@")[2]
        # The package would add these from the environment, where they are meant for OpenAI alone.
        if settings.base_url.rstrip("/") != os.environ.get("OPENAI_BASE_URL", OPENAI).rstrip("/"):
            options["default_headers"] = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.Omit())
        try:
            async with openai.AsyncOpenAI(api_key=settings.api_key or "none", **options) as connection:
                response = await connection.chat.completions.with_raw_response.create(
                    model=settings.model,
                    messages=messages,
                    response_format={"type": "json_schema", "json_schema": form},
                    **{self.limit_name: most_tokens},
                )
                return str(response.text)
        except openai.APITimeoutError:
            raise self.stop_for_fault(f"{host} did not answer within {settings.reply_seconds:g} s") from None
        except openai.APIStatusError as error:
            if error.status_code == 400 and self.limit_name == "max_tokens" and "max_completion_tokens" in str(error):
                self.limit_name = "max_completion_tokens"
                return await self.send(messages, schema, most_tokens)
            raise self.failure(host, error) from None
        except openai.OpenAIError as error:
            reason = shortened(self.scrubbed(str(error.__cause__ or error)), 200)
            raise self.stop_for_fault(f"cannot reach {host}: {reason}") from None

    def failure(self, host: str, error: Any) -> Exception:
        """Return the exception to raise for an HTTP error."""
        status = error.status_code
        said = error.body.get("message") if isinstance(error.body, dict) else None
        detail = f"HTTP {status}: {shortened(self.scrubbed(str(said or error.response.text)), 200)}"
        if status in (401, 403) and not self.settings.api_key:
            advice = "set api_key beside base_url in settings.toml, or OPENAI_API_KEY together with OPENAI_BASE_URL"
            return self.stop_for_fault(f"{host} wants an API key (HTTP {status}), and none is set up for it", advice)
        if status in (401, 403):
            # The server's own words may quote a part of the key.
            return self.stop_for_fault(f"{host} refused the API key (HTTP {status})", "check OPENAI_API_KEY")
        if status in (400, 413, 422):
            return Declined(f"{host} refused the request ({detail})")
        if status == 404:
            advice = "check OBLIGATO_MODEL and OPENAI_BASE_URL"
            return self.stop_for_fault(f"{host} has no such model or path ({detail})", advice)
        behaviour = "limits the rate of requests" if status == 429 else "keeps failing"
        return self.stop_for_fault(f"{host} {behaviour} ({detail})")

    def answer_in(self, body: str, schema: type[Model], asked: int) -> Model:
        """Count the tokens of a reply, and return the answer in it. `asked` estimates those of the prompt."""
        try:
            completion = Completion.model_validate_json(body)
            choice = completion.choices[0]
        except (ValidationError, IndexError):
            self.usage.tokens += asked
            raise Unusable("the server's reply is not a chat completion") from None
        text = choice.message.content or ""
        stated = completion.usage.total_tokens if completion.usage else None
        self.usage.tokens += stated if stated and stated > 0 else asked + len(text) // CHARACTERS_PER_TOKEN
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise Declined(f"the LLM refused: {shortened(choice.message.refusal or 'its filter stopped it', 200)}")
        if choice.finish_reason == "length":
            self.reply_tokens = 2 * self.settings.reply_tokens
            raise Unusable("the reply was cut off, so it has to be shorter")
        if fenced := FENCED.fullmatch(text):
            text = fenced[1]
        try:
            return schema.model_validate_json(text)
        except ValidationError as error:
            raise Unusable(f"the reply does not fit the schema: {faults_in(error)}") from None

    def record(self, **entry: object) -> None:
        """Add a line to the transcript, if there is one."""
        if path := os.path.expanduser(self.settings.transcript):
            line = self.scrubbed(json.dumps({"version": TRANSCRIPT_VERSION, **entry}, ensure_ascii=False))
            try:
                with open(path, "a", encoding="utf-8", errors="backslashreplace") as file:
                    print(line, file=file)
            except OSError as error:
                raise self.stop(f"cannot write the transcript {path}: {error.strerror}") from None
