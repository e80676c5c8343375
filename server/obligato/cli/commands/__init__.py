"""One module for each command, or for each large option of a command."""
