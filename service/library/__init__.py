"""A user's photos, from arrival to deletion: albums, analysis, people and events."""
