"""Defines how the id of a requirement is spelt."""

import re

ID = r"[^\W\d_]{1,20}(?:[-_][^\W\d_]{1,20}){0,4}[-_.]?[0-9]{1,9}(?:[-_.][0-9]{1,9}){0,6}[a-z]?"


def words_of(name: str) -> tuple[str, ...]:
    """Return what stays of an id when it is spelt as a label: FUN-1, fun_1 and FUN1 are one."""
    return tuple(re.findall(r"[0-9]+|[^\W\d_]+", name.casefold()))


def family_of(name: str) -> tuple[str, ...]:
    """Return the words before the first number, which SAF-1 and SAF-2a share."""
    return words_of(re.split(r"[0-9]", name)[0])
