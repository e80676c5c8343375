"""Declares the options of UCLID5."""

from obligato.core.project import LanguageOption

HEX = LanguageOption("hex", False, "UCLID5: show bit-vectors in hexadecimal", is_setting=True)
MAIN = LanguageOption("main", "", "UCLID5: name of the main module")
INFER_MODIFIES = LanguageOption("infer_modifies", False, "UCLID5: infer the 'modifies' clauses of procedures")
