"""Shots, scenes and acts (Obrador 14.1.1.1)."""
