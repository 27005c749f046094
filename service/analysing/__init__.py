"""From files to features: the cache first, then one worker process per core."""
