"""Fits what tells photos from documents and screenshots, and people from printed faces."""
