"""Reading the dates in a search, and ordering what it finds."""
