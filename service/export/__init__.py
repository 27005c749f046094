"""A finished story as files: its photos, a contact sheet and a web page."""
