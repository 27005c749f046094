"""Searching a library. `finding.py` is the whole of a search."""
