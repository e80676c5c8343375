"""From requirements to a checked model."""
