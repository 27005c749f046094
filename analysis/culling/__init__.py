"""Which photos to keep, and how to tell other programs."""
