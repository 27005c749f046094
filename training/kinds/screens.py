"""Made-up screenshots: bars around panes, each filled as some kind of app would fill it."""

from random import choice, randint, random, uniform

import numpy as np
from PIL import Image

from training.kinds.sheet import WHITE, Colour, Sheet, colour, dark, pale, words
from training.kinds.stock import Stock


class Pane(Sheet):
    def __init__(self, width: int, height: int, paper: Colour, size: int, stock: Stock) -> None:
        super().__init__(width, height, paper, "(Sans(-Regular)?(?=\\.)|Gothic-Book(?=\\.))")
        self.size, self.stock, self.accent = size, stock, colour(value=(0.6, 1))
        self.shade = tuple(c - 20 if sum(paper) > 380 else c + 30 for c in paper)

    def icons(self, y: float, count: int, step: float) -> None:
        for x in step * (np.arange(count) + 0.5):
            self.text(x, y, choice("+<>#@O=x"), self.size * 1.4, at="ma")
            self.draw.rounded_rectangle(
                (x - self.size, y, x + self.size, y + 1.8 * self.size),
                5,
                None,
                choice([self.ink, self.shade]),
            )

    def chat(self) -> None:
        y, size, radius = 8.0, self.size, randint(4, 16)
        while y < self.height:
            width, height = self.width * uniform(0.3, 0.7), size * (1 + 1.6 * randint(1, 3))
            x, fill = choice([(10, self.shade), (self.width - width - 10, self.accent)])
            if random() < 0.1:
                self.picture(self.stock.photo(), x, y, width, height := width * 0.8)
            else:
                self.box(x, y, width, height, fill, radius)
                self.lines(x + 8, y + size / 2, width - 16, height - size, size)
            y += height + uniform(5, 20)

    def rows(self) -> None:
        """Settings, mail or files."""
        size, step, icon, switches = (
            self.size,
            self.size * uniform(2.2, 5),
            choice([0, 1.2, 2]),
            random() < 0.4,
        )
        for y in np.arange(8, self.height, step):
            if icon:
                self.box(10, y, icon * size, icon * size, choice([self.accent, colour()]), size * 0.6)
            self.lines(18 + icon * size, y, min(220, self.width * 0.55), step - size, size)
            self.draw.line((10, y - 5, self.width, y - 5), self.shade)
            if switches:
                self.box(
                    self.width - 4 * size, y, 3 * size, 1.6 * size, choice([self.accent, self.shade]), size
                )
                self.box(self.width - 2.6 * size, y + 1, 1.5 * size, 1.5 * size, WHITE, size)
            else:
                self.text(self.width - 10, y, f"{randint(1, 23)}:{randint(10, 59)}", size, at="ra")

    def feed(self) -> None:
        """Posts, products or a gallery."""
        size, columns = self.size, choice([1, 1, 2, 3] if self.width < 400 else [1, 2, 3, 4, 5])
        width = self.width / columns
        height = min(width * uniform(0.5, 1.1), self.height * 0.6)
        for y in np.arange(5, self.height, height + size * 8):
            for x in width * np.arange(columns):
                self.box(x + 8, y, 2 * size, 2 * size, colour(), size)
                self.text(x + 3 * size + 4, y + 3, words(1), size)
                self.picture(self.stock.photo(), x + 3, y + 2.5 * size, width - 6, height)
                self.lines(x + 8, y + height + 3 * size, width - 16, 4 * size, size)

    def article(self) -> None:
        """A web page or a dashboard."""
        x, y = self.width * uniform(0.03, 0.2), 12
        while y < self.height:
            area = (x, y + 3 * self.size, self.width - 2 * x, randint(40, 140))
            self.text(x, y, words(3), self.size * uniform(1.1, 2), choice([None, self.accent]))
            if random() < 0.6:
                choice([self.lines, self.lines, self.table])(*area, self.size)
            elif random() < 0.5:
                self.chart(*area)
            else:
                self.box(x, area[1], 9 * self.size, 2.6 * self.size, self.accent, 5)
                self.text(x + self.size, area[1] + 0.7 * self.size, words(1), self.size, WHITE)
            y += area[3] + 4 * self.size

    def player(self) -> None:
        """One large picture or none, over a few centred lines and buttons."""
        x, y = self.width * choice([0, 0.1]), self.height * uniform(0.3, 0.7)
        if random() < 0.7:
            self.picture(self.stock.photo(), x, 20, self.width - 2 * x, y - 30)
        for top in np.arange(y, self.height, 4 * self.size):
            self.box(
                0.1 * self.width, top, 0.8 * self.width, 3 * self.size, choice([self.shade, self.accent]), 8
            )
            self.text(self.width / 2, top + self.size, words(2), self.size, at="ma")

    def terminal(self) -> None:
        for y in np.arange(5, self.height, self.size * 1.4):
            self.text(randint(1, 4) * 14, y, words(randint(0, 8)), self.size, choice([None, None, colour()]))

    def grid(self) -> None:
        self.table(0, 0, self.width, self.height, self.size)

    def map(self) -> None:
        width, height, slant = self.width, self.height, uniform(-200, 200)
        self.box(0, 0, width, height, self.shade)
        for fill in [(190, 225, 185), (165, 205, 245)] * 2:
            circle = (uniform(0, width), uniform(0, height), uniform(20, 110))
            self.draw.regular_polygon(circle, randint(4, 7), randint(0, 90), fill)
        for _ in range(22):
            x, y, road = (
                uniform(-100, width + 100),
                uniform(-100, height + 100),
                choice([WHITE] * 6 + [(250, 210, 110)]),
            )
            self.draw.line((x, 0, x + slant + uniform(-40, 40), height), road, randint(1, 5))
            self.draw.line((0, y, width, y - slant + uniform(-40, 40)), road, randint(1, 5))
        for _ in range(14):
            x, y = uniform(0, width), uniform(0, height)
            self.box(x - 13, y, 10, 10, colour(), 5)
            self.text(x, y, words(2), self.size * 0.85)

    def launcher(self) -> None:
        if random() < 0.6:
            self.picture(self.stock.place(), 0, 0, self.width, self.height)
        side = self.size * 3.5
        for y in np.arange(15, self.height * uniform(0.6, 1), side * 1.7):
            for x in np.arange(side / 2, self.width - side, side * 1.5):
                self.box(x, y, side, side, colour(), side / 4)
                self.text(x + side / 2, y + side / 2, words(1)[0], side / 2, WHITE, "mm")
                self.text(x + side / 2, y + side + 3, words(1), self.size * 0.8, at="ma")


APPS = "chat chat rows rows feed feed feed article article terminal player player grid map launcher"


def screenshot(stock: Stock) -> Image.Image:
    is_phone, paper = random() < 0.5, choice([WHITE, WHITE, pale(), dark(), dark()])
    width, height = (300, randint(530, 660)) if is_phone else (640, randint(340, 480))
    size = randint(10, 14) if is_phone else randint(6, 10)
    screen = Pane(width, height, paper, size, stock)
    screen.box(0, 0, width, top := randint(4, 6) * size, choice([paper, screen.shade, screen.accent]))
    if is_phone:
        screen.text(16, 4, f"{randint(1, 23)}:{randint(10, 59)}", 11)
        screen.box(268, 6, 20, 9, screen.ink, 3)
        screen.text(14, top - 2 * size, "<  " + words(2), size * 1.3)
        screen.icons(height - 2.6 * size, 5, 60)
    else:
        for x in (6, 16, 26):
            screen.box(x, 5, 6, 6, colour(), 3)
        screen.box(90, 4, uniform(150, 480), 1.6 * size, choice([paper, screen.shade]), size)
        screen.text(100, 5, words(3), size)
        screen.text(12, top - 1.8 * size, words(randint(3, 8)).title().replace(" ", "      "), size)
    left, bottom = (0, choice([0, 3 * size])) if is_phone else (choice([0, 0, 110, 170]), 0)
    for x, across, app, fill in [
        (0, left, "rows", screen.shade),
        (left, width - left, choice(APPS.split()), paper),
    ]:
        if across:
            pane = Pane(across, height - top - bottom, fill, size, stock)
            getattr(pane, app)()
            screen.image.paste(pane.image, (x, top))
    if not is_phone and random() < 0.2:
        desktop = stock.place().resize((width + 110, height + 70))
        desktop.paste(screen.image, (randint(10, 100), randint(10, 60)))
        return desktop
    return screen.image
