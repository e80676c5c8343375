"""Reads which LLM to use from the environment and the user's own settings. No file of a workspace has a say."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from obligato.core import files
from obligato.core.user_folders import settings_file
from obligato.languages.registry import language_of

OPENAI = "https://api.openai.com/v1"
VARIABLES = {"base_url": "OPENAI_BASE_URL", "api_key": "OPENAI_API_KEY", "model": "OBLIGATO_MODEL"}
NO_KEY = "no LLM is set up: set OBLIGATO_MODEL, and OPENAI_API_KEY or a local server's OPENAI_BASE_URL"
_TRANSCRIPT_START = re.compile(rb'\{"version": [0-9]+, "(?:purpose|reply|error)": ')
_TRANSCRIPT_START_LENGTH = 64


class NotSetUp(Exception):
    """No LLM can be used. The message is one line, and never holds the key."""


class NoneChosen(NotSetUp):
    """The user has not said which LLM to use."""


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)
    base_url: str = OPENAI
    api_key: str = Field(default="", repr=False)
    model: str = ""
    calls: int = Field(default=100, gt=0)
    tokens: int = Field(default=1_000_000, gt=0)
    seconds: float = Field(default=1_800, gt=0)
    reply_tokens: int = Field(default=8_192, gt=0)
    reply_seconds: float = Field(default=300, gt=0)
    transcript: str = ""


class SettingsFile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    version: Literal[1] = 1
    llm: Settings = Settings()


def settings_path() -> Path | None:
    return settings_file("settings.toml")


def stored_settings() -> Settings:
    if not (path := settings_path()) or not os.path.exists(path):
        return Settings()
    try:
        return SettingsFile.model_validate(tomllib.loads(files.read(str(path)).text)).llm
    except (files.Unreadable, tomllib.TOMLDecodeError) as error:
        raise NotSetUp(f"{path}: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise NotSetUp(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def _key_for(endpoint: str, environment: Mapping[str, str], stored: Settings) -> str:
    """Return the key that was set up with the endpoint, if there is one.

    The environment's key is for the environment's endpoint, which is OpenAI's if it names none.
    """
    pairs = [(environment.get("base_url", OPENAI), environment.get("api_key", "")), (stored.base_url, stored.api_key)]
    return next((key for url, key in pairs if key and url.rstrip("/") == endpoint.rstrip("/")), "")


def load_settings(overrides: Mapping[str, Any] | None = None) -> Settings:
    """Return the stored settings, overridden by the environment and then by `overrides`. Raises NotSetUp."""
    stored = stored_settings()
    given = {name: value for name, variable in VARIABLES.items() if (value := os.environ.get(variable, "").strip())}
    given["api_key"] = _key_for(given.get("base_url", stored.base_url), given, stored)
    settings = stored.model_copy(update=given | {name: value for name, value in (overrides or {}).items() if value})
    if not settings.api_key and settings.base_url.rstrip("/") == OPENAI:
        raise NoneChosen(NO_KEY)
    if not settings.model:
        raise NoneChosen("no LLM is named: set OBLIGATO_MODEL")
    if not re.fullmatch(r"[!-~]*", settings.api_key):
        raise NotSetUp("the API key holds a space, or a character that is not ASCII")
    if not is_address(settings.base_url):
        raise NotSetUp("the LLM's base URL is not an address such as http://localhost:8080/v1")
    if settings.transcript and not _may_be_transcript(os.path.expanduser(settings.transcript)):
        raise NotSetUp(f"{settings.transcript} is not a transcript, so nothing is added to it: name another file")
    return settings


def _may_be_transcript(path: str) -> bool:
    """Tell a transcript, or a new file, from one that was named by a slip such as `--transcript *.eventb`."""
    if language_of(path):
        return False
    if not os.path.isfile(path):
        return True
    try:
        with open(path, "rb") as file:
            start = file.read(_TRANSCRIPT_START_LENGTH)
    except OSError:
        return False
    return not start or bool(_TRANSCRIPT_START.match(start))


def is_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and text.isprintable()
    except ValueError:
        return False
