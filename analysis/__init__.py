"""Bytes and records in, records out: no database, no network."""
