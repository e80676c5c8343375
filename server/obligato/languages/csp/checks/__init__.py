"""Lists the checks of a CSP# model, and says what each rests on."""
