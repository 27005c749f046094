"""What a user can ask of a film. It imports nothing, so that `--help` can list it."""

SHAPES = {"wide": (1920, 1080), "upright": (1080, 1920)}
RATE = 30  # frames a second
SECONDS, MOST_SECONDS = 60, 1200
FADE = round(0.7 * RATE)  # frames over which a scene comes in
SAMPLE_RATE = 48_000
COLOURS = {"color_primaries": "bt709", "color_trc": "bt709", "colorspace": "bt709", "color_range": "tv"}
