"""Builds HTML in such a way that text cannot be left unescaped."""

from collections.abc import Iterable
from html import escape
from typing import TypeAlias

from obligato.core.prose import printable

DOCTYPE = "<!doctype html>"
# Green is for what is proved outright and for nothing else. The sign says as much without colour.
LOOKS = {
    "good": ("✓", ("proved",)),
    "bad": ("✗", ("errors", "error", "refuted", "unexpectedly valid", "vacuous", "failing", "broken")),
    "open": ("?", ("unknown", "cut short", "skipped", "open", "uncovered", "warning")),
    "partial": ("≈", ("bounded", "imported", "proved, if …", "conditional")),
    "excused": ("!", ("baseline", "waived", "expected")),
}
SPELT_OUT = {"baseline": "open, in baseline", "expected": "invalid, as expected", "conditional": "proved, if …"}


class Html(str):
    """Markup. Any other string is text."""


Content: TypeAlias = str | Iterable["Content"]


def joined(content: Content) -> Html:
    if isinstance(content, str):
        return content if isinstance(content, Html) else Html(escape(printable(content), quote=False))
    return Html("".join(map(joined, content)))


def tag(name: str, /, *content: Content, **attributes: object) -> Html:
    """An attribute is written with `_` for `-`, and `class_` for `class`."""
    pairs = ((key.rstrip("_").replace("_", "-"), escape(printable(str(value)))) for key, value in attributes.items())
    return Html("<" + name + "".join(f' {key}="{value}"' for key, value in pairs) + f">{joined(content)}</{name}>")


def table(header: Iterable[str], rows: Iterable[Iterable[Content]], kind: str) -> Html:
    head = tag("thead", tag("tr", (tag("th", cell) for cell in header)))
    body = tag("tbody", (tag("tr", (tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", head, body, class_=kind), class_="scroll")


def look_of(status: str) -> str:
    return next((look for look, (_, statuses) in LOOKS.items() if status in statuses), "plain")


def label_of(status: str) -> str:
    sign = LOOKS[look][0] + " " if (look := look_of(status)) in LOOKS else ""
    return sign + SPELT_OUT.get(status, status)


def badge(status: str) -> Html:
    return tag("span", label_of(status), class_=f"badge {look_of(status)}")
