"""Videos and their best seconds, which are called clips: straight from files, or in a library."""
