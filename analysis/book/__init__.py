"""Laying out a photo book (Obrador 18 and appendix C). Lengths are in millimetres."""
