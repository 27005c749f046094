"""A video's appeal and its best seconds (Obrador, chapter 8). Start at `analyser.py`."""
