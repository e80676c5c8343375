"""The search for fixes and the gate that they must pass, for any language."""
