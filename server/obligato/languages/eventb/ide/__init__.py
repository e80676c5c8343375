"""This package answers an editor's questions about names, completion, typed symbols and simulation."""
