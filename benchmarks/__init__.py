"""Measurements of speed and quality through the installed command."""
