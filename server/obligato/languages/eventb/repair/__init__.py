"""Proposes fixes for Event-B models, and turns them into edits. The gate in `obligato.repair` judges each proposal."""
