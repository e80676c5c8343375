"""The language server. It translates requests and results, and decides nothing."""
