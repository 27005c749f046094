"""Books and films: what is made of a story to keep."""
