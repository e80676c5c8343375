"""The command line. It translates requests and results, and decides nothing."""
