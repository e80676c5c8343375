"""Proposes fixes, and turns them into edits."""
