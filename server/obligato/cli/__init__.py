"""The command line: its arguments, its commands and the formats of its reports."""
