"""Hashes texts and bytes, with the same result in every process and every release.

Baselines, Rodin records and run files store these hashes, so neither the algorithm nor the default size may change.
"""

from collections.abc import Iterable
from hashlib import blake2b

_DIGEST_SIZE = 16


def digest_bytes(data: str | bytes, size: int = _DIGEST_SIZE) -> bytes:
    """Return a hash of `size` bytes."""
    if isinstance(data, str):
        data = data.encode("utf-8", "surrogatepass")
    return blake2b(data, digest_size=size).digest()


def digest(data: str | bytes, size: int = _DIGEST_SIZE) -> str:
    """Return a hash of `size` bytes, in hexadecimal digits."""
    return digest_bytes(data, size).hex()


def digest_of_parts(parts: Iterable[str]) -> str:
    """Return a hash of the strings that also covers where one ends and the next begins."""
    return digest("\0".join(parts))
