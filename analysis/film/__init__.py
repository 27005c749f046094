"""A slideshow: what is shown when, how the camera moves, and each frame."""
