"""All of a story on one picture."""

import math
import unicodedata
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from photoplay.service.export.rows import rows_of

ROW_HEIGHT = 280
MIN_WIDTH = 900
GAP = 12
CAPTION = 38
HEADER = 84
PAPER, INK, FAINT = "#16161a", "#f4f1ea", "#a5a29b"


def contact_sheet(title: str, pictures: Sequence[Image.Image], captions: Sequence[str]) -> Image.Image:
    """In rows that fill the width, with no photo cropped."""
    aspects = [picture.width / picture.height for picture in pictures]
    rows = rows_of(range(len(pictures)), aspects, width=max(3, math.sqrt(1.6 * sum(aspects))))
    width = max(MIN_WIDTH, round(ROW_HEIGHT * sum(aspects) / len(rows)))
    heights = [min((width - GAP * len(row)) / sum(aspects[i] for i in row), 1.5 * ROW_HEIGHT) for row in rows]
    sheet = Image.new("RGB", (width + GAP, round(HEADER + sum(heights) + len(rows) * CAPTION)), PAPER)
    pen, small = ImageDraw.Draw(sheet), ImageFont.load_default(14)
    pen.text((GAP, HEADER / 2), _plain(title), INK, ImageFont.load_default(32), anchor="lm")
    top = float(HEADER)
    for row, height in zip(rows, heights, strict=True):
        left = GAP
        for index in row:
            fitted = pictures[index].resize((math.ceil(height * aspects[index]), math.ceil(height)))
            sheet.paste(fitted, (left, round(top)))
            pen.text((left, top + height + 6), _plain(captions[index]), FAINT, small)
            left += fitted.width + GAP
        top += height + CAPTION
    return sheet


def _plain(text: str) -> str:
    """Pillow's own font has only ASCII letters."""
    return unicodedata.normalize("NFKD", text.replace("–", "-")).encode("ascii", "ignore").decode()
