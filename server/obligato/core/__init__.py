"""The plain values that every other layer exchanges."""
