"""The language server.

`server` starts it, `sync` follows the editor's texts, `documents` and `revisions` verify them, and `features/` answers
requests from a `View`. Verdicts come from `verify/`. This package decides when checks run, whether a verdict or an edit
is still valid for the current text, and which results are shown.
"""
