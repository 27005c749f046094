"""Culling some files, or an album or an event of the library."""
