"""Scripts that fit the small models in `analysis/models/weights`. Each takes the data folder."""
