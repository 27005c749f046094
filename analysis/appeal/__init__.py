"""How good a picture looks, and what is wrong with it."""
