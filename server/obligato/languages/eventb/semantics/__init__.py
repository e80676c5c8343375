"""This package checks components statically, and turns them into typed contexts and machines. It calls no solver."""
