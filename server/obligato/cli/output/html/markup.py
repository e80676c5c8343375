"""Builds HTML in such a way that text cannot be left unescaped."""

from collections.abc import Iterable
from html import escape
from typing import TypeAlias

from obligato.core.messages import printable
from obligato.core.statuses import DisplayStatus, Tone

DOCTYPE = "<!doctype html>"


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


def label_of(status: DisplayStatus) -> str:
    return status.label if status.tone is Tone.PLAIN else f"{status.icon} {status.label}"


def badge(status: DisplayStatus, text: str = "") -> Html:
    """The icon says as much as the colour, for those who cannot see that. `text` replaces the label."""
    return tag("span", f"{status.icon} {text}" if text else label_of(status), class_=f"badge {status.tone}")
