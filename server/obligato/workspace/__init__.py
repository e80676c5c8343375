"""Documents, scheduling and worker processes, shared by the command line and the server."""
