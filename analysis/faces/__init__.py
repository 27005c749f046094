"""Finding faces, reading them, and grouping them into people."""
