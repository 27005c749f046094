"""Choosing the photos of a story, and saying why (Obrador 14.1.2)."""
