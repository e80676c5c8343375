"""Proposes fixes for CSP#, and turns them into edits."""
