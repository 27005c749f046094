"""What a user can ask of a book. It imports nothing, so that `--help` can list it."""

SIZES: dict[str, tuple[float, float]] = {  # trimmed width and height
    "20x20": (200, 200),
    "30x30": (300, 300),
    "15x15": (150, 150),
    "10x10": (100, 100),
    "a4": (210, 297),
    "a4-landscape": (297, 210),
    "a5": (148, 210),
    "a5-landscape": (210, 148),
    "8x8in": (203.2, 203.2),
    "10x8in": (254, 203.2),
    "letter": (215.9, 279.4),
    "letter-landscape": (279.4, 215.9),
}
DPI, LEAST_DPI, MOST_DPI = 300, 100, 600
PAGES, MOST_PAGES = 20, 200
MOST_ON_A_PAGE = 6
