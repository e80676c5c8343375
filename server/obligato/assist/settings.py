"""Which LLM to use, from the environment and the user's own settings. No file of a workspace has a say."""

import os
import re
import sys
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from obligato.workspace import files

OPENAI = "https://api.openai.com/v1"
VARIABLES = {"base_url": "OPENAI_BASE_URL", "api_key": "OPENAI_API_KEY", "model": "OBLIGATO_MODEL"}
NO_KEY = "no LLM is set up: set OBLIGATO_MODEL, and OPENAI_API_KEY or a local server's OPENAI_BASE_URL"


class NotSetUp(Exception):
    """One line, which never holds the key."""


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


def settings_path() -> Path:
    # A relative folder would be inside the workspace.
    base = os.environ.get("APPDATA" if sys.platform == "win32" else "XDG_CONFIG_HOME", "")
    return Path(base if os.path.isabs(base) else os.path.expanduser("~/.config"), "obligato", "settings.toml")


def stored_settings() -> Settings:
    if not (path := settings_path()).is_absolute() or not os.path.exists(path):
        return Settings()
    try:
        return SettingsFile.model_validate(tomllib.loads(files.read(str(path)).text)).llm
    except (files.Unreadable, tomllib.TOMLDecodeError) as error:
        raise NotSetUp(f"{path}: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise NotSetUp(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def load_settings(overrides: Mapping[str, Any] | None = None) -> Settings:
    """Raises NotSetUp."""
    stored = stored_settings()
    given = {name: value for name, variable in VARIABLES.items() if (value := os.environ.get(variable, "").strip())}
    # A stored key is for the stored endpoint, and goes to no other.
    if given.get("base_url", stored.base_url).rstrip("/") != stored.base_url.rstrip("/"):
        given.setdefault("api_key", "")
    settings = stored.model_copy(update=given | {name: value for name, value in (overrides or {}).items() if value})
    if not settings.api_key and settings.base_url.rstrip("/") == OPENAI:
        raise NotSetUp(NO_KEY)
    if not settings.model:
        raise NotSetUp("no LLM is named: set OBLIGATO_MODEL")
    if not re.fullmatch(r"[!-~]*", settings.api_key):
        raise NotSetUp("the API key holds a space, or a character that is not ASCII")
    if not is_address(settings.base_url):
        raise NotSetUp("the LLM's base URL is not an address such as http://localhost:8080/v1")
    return settings


def is_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and text.isprintable()
    except ValueError:
        return False
