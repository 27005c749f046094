"""Linked accounts: linking them, and keeping the library in step with them."""
