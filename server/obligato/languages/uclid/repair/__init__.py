"""Proposes fixes for UCLID5, and turns them into edits."""
