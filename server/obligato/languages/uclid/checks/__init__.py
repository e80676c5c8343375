"""Lists the checks of a UCLID5 model, and says what each rests on."""
