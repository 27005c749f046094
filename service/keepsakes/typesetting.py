"""Setting words in a PDF, which a film's cards are then drawn from too."""

import logging
from collections.abc import Iterable, Sequence
from threading import Lock

import numpy as np
import pypdfium2
from fpdf import FPDF

from photoplay.analysis.arrays import Pixels
from photoplay.analysis.lettering import Fonts, Line, is_right_to_left

logging.getLogger("fontTools").setLevel(logging.ERROR)  # it warns of every table that a subset drops
_PDFIUM = Lock()  # it is not thread-safe


class Document(FPDF):
    """Pages of one size. It embeds only the fonts that the `lines` need."""

    def __init__(self, unit: str, size: tuple[float, float], fonts: Fonts, lines: Iterable[Line]) -> None:
        super().__init__(unit=unit, format=size)
        self.set_auto_page_break(False)
        self.c_margin = 0
        self._fonts = fonts
        needed = sorted({font for line in lines for font, _ in fonts.runs(line.text)})
        for font in needed:
            self.add_font(f"font{font}", fname=fonts.files[font])
        self.set_fallback_fonts([f"font{font}" for font in needed])

    def set_line(self, line: Line, margin: float = 0) -> None:
        self.set_font(f"font{min(font for font, _ in self._fonts.runs(line.text))}", size=line.size * self.k)
        self.set_text_shaping(True, direction="rtl" if is_right_to_left(line.text) else "ltr")
        self.set_text_color(line.colour)
        # A cell's baseline is 0.3 sizes below its middle.
        self.set_xy(
            margin + line.centre - self.get_string_width(line.text) / 2,
            margin + line.baseline - 0.8 * line.size,
        )
        self.cell(text=line.text, h=line.size)


class Stencils:
    """Cards of lines that are measured in pixels."""

    def __init__(self, cards: Sequence[Sequence[Line]], size: tuple[int, int], fonts: Fonts) -> None:
        document = Document("pt", size, fonts, (line for lines in cards for line in lines))
        for lines in cards:
            document.add_page()
            for line in lines:
                document.set_line(line)
        self._pdf = bytes(document.output())

    def draw(self, card: int) -> Pixels:
        """In grey, on black."""
        with _PDFIUM, pypdfium2.PdfDocument(self._pdf) as document:
            return np.array(document[card].render(grayscale=True, fill_color=(0, 0, 0, 255)).to_numpy())
