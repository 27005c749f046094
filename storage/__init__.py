"""All SQL and stored files."""
