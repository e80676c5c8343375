"""Writes docs/diagnostics.md from the codes and their explanations: `python -m tests.docs.diagnostics_page`."""

from pathlib import Path

from obligato.core.explanations import REFERENCE_PAGE, Explanation, explanations

PAGE = Path(__file__).parents[2] / "docs" / REFERENCE_PAGE
OPENING = """# Diagnostics

Every diagnostic has one of these codes, in the terminal, in JSON and SARIF, and in the editor.
Unless a command is shown, `obligato check` reports the example.
`make docs` writes this page from `vocabulary/diagnostics.toml`."""


def section(code, explanation):
    parts = [f"## {code}", explanation.meaning]
    for name, text in explanation.files.items():
        parts.append(f"`{name}`:\n\n```\n{text}```")
    if explanation.command != Explanation.command:
        parts.append(f"```sh\nobligato {explanation.command}\n```")
    return "\n\n".join([*parts, f"**To mend it:** {explanation.remedy}"])


def page_text():
    return "\n\n".join([OPENING, *(section(code, entry) for code, entry in explanations().items())]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page_text(), "utf-8")
