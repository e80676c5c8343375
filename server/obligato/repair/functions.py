"""Apart from the protocol, so that only a search for fixes waits for pydantic to load."""

from pydantic import BaseModel, ConfigDict


class AtomicFunction(BaseModel):
    """A typed, deterministic edit."""

    model_config = ConfigDict(frozen=True, extra="forbid")
