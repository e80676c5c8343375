"""Each module here implements one command, or one large option of a command."""
