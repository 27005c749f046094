"""A surface to write and draw on at random. Positions are in pixels."""

import colorsys
import re
import subprocess
from functools import cache
from pydoc_data.topics import topics
from random import choice, randint, random, uniform

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

Colour = tuple[int, ...]
WHITE, BLACK = (255, 255, 255), (15, 15, 15)
WORDS = re.findall(r"\b[a-z]{2,10}\b", " ".join(topics.values()))


def colour(saturation: tuple[float, float] = (0.4, 1), value: tuple[float, float] = (0.4, 1)) -> Colour:
    return tuple(int(255 * c) for c in colorsys.hsv_to_rgb(random(), uniform(*saturation), uniform(*value)))


def pale() -> Colour:
    return colour((0, 0.15), (0.88, 1))


def dark() -> Colour:
    return colour((0, 0.5), (0, 0.22))


def words(count: int) -> str:
    return " ".join(choice(WORDS) for _ in range(count)).capitalize()


@cache
def font_files(family: str) -> list[str]:
    listing = subprocess.check_output(["fc-list", ":lang=en", "--format", "%{file}\n"], text=True)
    return sorted(
        f for f in set(listing.splitlines()) if re.search(rf"{family}.*\.[ot]tf$", f.split("/")[-1])
    )


@cache
def font(file: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)


class Sheet:
    """`family` is a pattern for the name of a font's file."""

    def __init__(self, width: int, height: int, paper: Colour, family: str = "") -> None:
        self.image = Image.new("RGB", (width, height), paper)
        self.draw = ImageDraw.Draw(self.image)
        self.width, self.height = width, height
        self.ink = dark() if sum(paper) > 380 else pale()
        self.font = choice(font_files(family))

    def text(
        self, x: float, y: float, text: str, size: float, ink: Colour | None = None, at: str = "la"
    ) -> None:
        self.draw.text((x, y), text, ink or self.ink, font(self.font, max(5, int(size))), at)

    def lines(self, x: float, y: float, width: float, height: float, size: float) -> None:
        length, ragged = max(3, int(width / size * 1.9)), choice([0.3, 0.9, 0.95])
        for top in np.arange(y, y + height - size, size * uniform(1.2, 1.7)):
            if top == y or random() < 0.9:
                self.text(x, top, words(length // 3)[: int(length * uniform(ragged, 1))], size)

    def scribble(self, x: float, y: float, width: float, size: float, ink: Colour) -> None:
        """A line of handwriting: strokes that loop as they advance."""
        end, pen = x + width, max(1, int(size / 7))
        while x < end - size:
            count = int(min(randint(6, 26), (end - x) / size * 4))
            knots = np.array(
                [
                    (x + size * (n / 4 + uniform(-0.25, 0.25)), y + size * random() ** 0.6)
                    for n in range(count)
                ]
            )
            curve = cv2.resize(knots, (2, count * 4), interpolation=cv2.INTER_CUBIC)
            self.draw.line(curve.ravel().tolist(), ink, pen)
            x += size * (count / 4 + 0.8)

    def box(self, x: float, y: float, width: float, height: float, fill: Colour, radius: float = 0) -> None:
        self.draw.rounded_rectangle((x, y, x + width, y + height), radius, fill)

    def picture(self, picture: Image.Image, x: float, y: float, width: float, height: float) -> None:
        self.image.paste(ImageOps.fit(picture, (int(width), int(height))), (int(x), int(y)))

    def code(self, x: float, y: float, side: float) -> None:
        """A QR code or a bar code."""
        if random() < 0.6:
            cells = cv2.QRCodeEncoder.create().encode(words(randint(2, 9)))
        else:
            cells = np.array([[choice([0, 255]) for _ in range(70)]] * 28, np.uint8)
        code = ImageOps.contain(Image.fromarray(cells), (int(side), int(side)), Image.Resampling.NEAREST)
        self.image.paste(code, (int(x), int(y)))

    def chart(self, x: float, y: float, width: float, height: float) -> None:
        ink, count, style = colour(), randint(4, 12), randint(0, 2)
        tops = [(x + n * width / count, y + height * uniform(0, 0.9)) for n in range(count)]
        for number, (left, top) in enumerate(tops):
            if style == 0:
                self.box(left, top, 0.7 * width / count, y + height - top, ink)
            elif style == 1:
                side = min(width, height)
                self.draw.pieslice((x, y, x + side, y + side), 360 * (number / count) ** 0.6, 360, colour())
        if style == 2:
            self.draw.line(tops, ink, 3)
            self.draw.line((x, y, x, y + height, x + width, y + height), self.ink)

    def table(self, x: float, y: float, width: float, height: float, size: float) -> None:
        columns, rule = max(2, int(width / size / uniform(6, 12))), choice([self.ink, (170, 170, 170)])
        for top in np.arange(y, y + height - 2 * size, 2 * size):
            for left in np.linspace(x, x + width, columns, endpoint=False):
                self.draw.rectangle((left, top, left + width / columns, top + 2 * size), outline=rule)
                self.text(left + 3, top + size / 2, choice([words(1), str(randint(1, 9999)), ""]), size)
