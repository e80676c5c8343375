"""Names the commands and the kinds of code action. Editor plug-ins rely on these names: see docs/protocol.md."""

VERIFY = "obligato.verify"
PAUSE = "obligato.pause"
RESUME = "obligato.resume"
STOP = "obligato.stop"
RUN_WITHOUT_LIMIT = "obligato.runWithoutLimit"

SHOW_CHECKS = "obligato.showChecks"
SHOW_GOAL = "obligato.showGoal"
ANIMATE = "obligato.animate"

APPLY_FIX = "obligato.applyFix"
SEARCH_FIXES = "obligato.searchFixes"
FIX_ALL = "obligato.fixAll"
DISCOVER_INVARIANTS = "obligato.discoverInvariants"
WRITE_SETTINGS = "obligato.writeSettings"
CONVERT_SYMBOLS = "obligato.convertSymbols"
CHOOSE_SYMBOLS = "obligato.chooseSymbols"
REFINE = "obligato.refine"
COUNT_PROOFS = "obligato.countProofs"

SHOW_AS_TEXT = "obligato.showAsText"
IMPORT_RODIN = "obligato.importRodin"
EXPORT_RODIN = "obligato.exportRodin"

REPAIR_BY_LLM = "obligato.repairByLlm"
REFINE_BY_LLM = "obligato.refineByLlm"
SYNTHESIZE = "obligato.synthesize"

QUICK_FIX_KIND = "quickfix"
# Editors run every action under `source.fixAll` on each save, so this kind must not be one of them.
FIX_ALL_KIND = "source.repairModel.obligato"
DISCOVER_KIND = "source.discoverInvariants.obligato"
REFINE_KIND = "refactor.refine.obligato"
INSPECT_KIND = "source.inspect.obligato"
CONVERT_KIND = "source.convert.obligato"
