"""Places in a video, as players show them."""


def clock(seconds: float) -> str:
    """Such as 1:05."""
    return "{}:{:02}".format(*divmod(round(seconds), 60))


def between(start: float, end: float) -> str:
    return f"{clock(start)}–{clock(end)}"
