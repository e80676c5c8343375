"""Builds HTML in such a way that text cannot be left unescaped."""

from collections.abc import Iterable
from html import escape
from typing import TypeAlias

from obligato.core.messages import printable
from obligato.core.statuses import DisplayStatus, Tone

DOCTYPE = "<!doctype html>"


class Html(str):
    """Marks a string as markup. Any other string is text, and is escaped."""


Content: TypeAlias = str | Iterable["Content"]


def tag(name: str, /, *content: Content, **attributes: object) -> Html:
    """Return an element. In the name of an attribute, write `_` for `-`, and `class_` for `class`."""
    start_tag = name
    for key, value in attributes.items():
        attribute = key.rstrip("_").replace("_", "-")
        start_tag += f' {attribute}="{escape(printable(str(value)))}"'
    return Html(f"<{start_tag}>{_to_html(content)}</{name}>")


def table(header: Iterable[str], rows: Iterable[Iterable[Content]], css_class: str) -> Html:
    head = tag("thead", tag("tr", (tag("th", cell) for cell in header)))
    body = tag("tbody", (tag("tr", (tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", head, body, class_=css_class), class_="scroll")


def status_label(status: DisplayStatus) -> str:
    return status.label if status.tone is Tone.PLAIN else f"{status.icon} {status.label}"


def badge(status: DisplayStatus, text: str = "") -> Html:
    """Return a coloured label for a status, with `text` in place of its name if that is given.

    The icon says as much as the colour, for readers who cannot see colour.
    """
    label = f"{status.icon} {text}" if text else status_label(status)
    return tag("span", label, class_=f"badge {status.tone}")


def _to_html(content: Content) -> Html:
    if isinstance(content, Html):
        return content
    if isinstance(content, str):
        return Html(escape(printable(content), quote=False))
    return Html("".join(map(_to_html, content)))
