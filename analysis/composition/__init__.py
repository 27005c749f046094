"""How a picture is built: its patches of colour, where its weight lies, and how to crop it."""
