"""Declares the options of CSP#."""

from obligato.core.project import LanguageOption

FAIRNESS = LanguageOption(
    "fairness",
    "none",
    "CSP#: process fairness that LTL assertions assume",
    choices=("none", "weak", "strong"),
    is_setting=True,
)
