"""Drafts that nobody asked for, and the messages that tell of them."""
