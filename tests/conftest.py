from obligato.workspace.workers import raise_limits

raise_limits()
