"""Made-up documents, lying flat."""

from random import choice, randint, random, uniform

import numpy as np
from PIL import Image, ImageOps

from photoplay.analysis.arrays import Floats
from training.kinds.sheet import WHITE, Colour, Sheet, colour, dark, pale, words
from training.kinds.stock import Stock


def page(stock: Stock) -> Image.Image:
    """A letter, an article, a form or an invoice."""
    sheet = Sheet(400, randint(480, 580), choice([WHITE, pale()]))
    margin, size, columns = randint(20, 50), randint(7, 13), choice([1, 1, 1, 2, 3])
    width = (400 - 2 * margin) / columns
    sheet.text(margin, 25, words(3), size * uniform(1.2, 2.4), choice([None, colour()]))
    for x in margin + width * np.arange(columns):
        y, end = 70, sheet.height - choice([30, 30, 200])
        while y < end - 40:
            area = (x, y, width - 8, min(randint(50, 200), end - y))
            if random() < 0.1:
                sheet.picture(stock.photo(), *area)
            elif random() < 0.07:
                sheet.chart(*area)
            else:
                choice([sheet.lines, sheet.lines, sheet.table])(*area, size)
            y += area[3] + 12
    return sheet.image


def book(stock: Stock) -> Image.Image:
    """Two facing pages, printed or written."""
    sheet, make = Sheet(600, 420, choice([dark(), colour(), (150, 145, 140)])), choice([page, notes])
    for x in (4, 302):
        sheet.picture(make(stock), x, 4, 294, 412)
    return sheet.image


def price_list(stock: Stock) -> Image.Image:
    """A receipt or a menu."""
    is_menu = random() < 0.35
    if is_menu:
        sheet = Sheet(360, 500, choice([pale(), pale(), dark(), colour()]))
    else:
        sheet = Sheet(
            randint(200, 280), randint(340, 600), choice([WHITE, pale()]), choice(["Mono", "Mono", "Sans"])
        )
    size, case = randint(10, 15), str.title if is_menu else choice([str.upper, str.title])
    sheet.text(sheet.width / 2, 15, words(2).upper(), size * uniform(1.2, 2), at="ma")
    for y in np.arange(60, sheet.height - 70, size * uniform(1.2, 2)):
        if random() < 0.75:
            sheet.text(14, y, case(words(3))[: int(sheet.width / size)], size)
            sheet.text(sheet.width - 14, y, f"{uniform(0, 60):.2f}", size, at="ra")
        else:
            sheet.text(sheet.width / 2, y, choice(["-" * 28, "*" * 24, case(words(2)), ""]), size, at="ma")
    if not is_menu and random() < 0.5:
        sheet.code(sheet.width / 2 - 45, sheet.height - 80, 90)
    return sheet.image


def notes(stock: Stock) -> Image.Image:
    """Handwriting and sketches on ruled paper or a board, or sticky notes."""
    paper = choice([WHITE, pale(), pale(), pale(), colour((0.2, 0.5), (0.9, 1)), dark()])
    sheet = Sheet(*choice([(400, 520), (520, 380)]), paper, "(Z003|Italic|Oblique)")
    step, style = randint(18, 44), choice(["ruled", "ruled", "squared", "plain", "plain", "sticky"])
    inks = [sheet.ink, choice([sheet.ink, (30, 50, 150), colour(value=(0.4, 0.7))])]
    if style == "sticky":
        for _ in range(randint(5, 30)):
            x, y = uniform(0, sheet.width - 2 * step), uniform(0, sheet.height - 2 * step)
            sheet.box(x, y, 2.2 * step, 2.2 * step, colour((0.3, 0.7), (0.9, 1)))
            for row in range(3):
                sheet.scribble(x + 4, y + 4 + row * step * 0.6, 2 * step, step / 3, dark())
        return sheet.image
    legible, filled = random() < 0.4, uniform(0.35, 1)
    for y in range(step, max(sheet.width, sheet.height), step):
        if style != "plain":
            sheet.draw.line((0, y, sheet.width, y), (160, 180, 205))
        if style == "squared":
            sheet.draw.line((y, 0, y, sheet.height), (160, 180, 205))
        if y < filled * sheet.height and legible:
            sheet.text(uniform(20, 50), y, words(randint(2, 6)), step * 0.7, choice(inks))
        elif y < filled * sheet.height:
            sheet.scribble(uniform(20, 50), y, sheet.width * uniform(0.4, 0.85), step * 0.6, choice(inks))
    for _ in range(choice([0, 0, 2, 6])):
        x, y = uniform(0, sheet.width - 120), uniform(0.5 * filled * sheet.height, sheet.height - 80)
        choice([sheet.draw.ellipse, sheet.draw.rectangle])((x, y, x + 110, y + 60), None, choice(inks), 2)
        sheet.draw.line((x, y, x + uniform(-90, 90), y - 60), choice(inks), 2)
    return sheet.image


def blank_card(paper: Colour, height: int = 300) -> Sheet:
    sheet = Sheet(480, height, paper, "(Sans|Mono|Gothic)")
    sheet.box(0, 0, 480, 52, choice([paper, colour()]))
    sheet.text(20, 12, words(3).upper(), randint(18, 28))
    return sheet


def identity_card(stock: Stock) -> tuple[Image.Image, Floats]:
    """The card, and the box of its face."""
    sheet, (portrait, boxes) = blank_card(colour((0, 0.3), (0.8, 1))), stock.portrait()
    scale = min(145 / portrait.width, 180 / portrait.height)
    left, text_left = choice([(20, 180), (20, 180), (320, 20)])
    sheet.image.paste(ImageOps.scale(portrait, scale), (left, 70))
    sheet.lines(text_left, 70, 280, 190, randint(13, 22))
    sheet.text(20, 262, choice(["", words(3).upper().replace(" ", "<").ljust(36, "<")]), 18)
    return sheet.image, boxes * scale + (left, 70, 0, 0)


def card(stock: Stock) -> Image.Image:
    """An identity card, a bank card or a ticket."""
    if random() < 0.35:
        return identity_card(stock)[0]
    if random() < 0.3:
        sheet = blank_card(choice([colour(), dark()]))
        sheet.box(45, 95, 62, 48, (210, 180, 100), 8)
        sheet.text(40, 165, " ".join(str(randint(1000, 9999)) for _ in range(4)), 33)
        sheet.text(40, 245, words(2).upper(), 20)
        sheet.box(385, 230, 70, 45, colour(), 22)
    else:
        sheet = blank_card(colour((0, 0.35), (0.8, 1)), randint(190, 300))
        sheet.lines(25, 70, 280, sheet.height - 90, randint(13, 22))
        sheet.code(335, 65, 120)
    return sheet.image


def slide(stock: Stock) -> Image.Image:
    sheet = Sheet(520, choice([292, 390]), choice([WHITE, pale(), dark(), colour()]))
    if random() < 0.4:
        sheet.box(0, 0, 520, 62, colour())
    sheet.text(30, 18, words(randint(2, 4)), randint(22, 34))
    width, height = choice([240, 240, 460]), sheet.height - 105
    sheet.lines(35, 80, width, height, randint(13, 24))
    if width < 460 and random() < 0.7:
        sheet.chart(300, 80, 195, height)
    elif width < 460:
        sheet.picture(stock.photo(), 300, 80, 195, height)
    return sheet.image


def code(stock: Stock) -> Image.Image:
    sheet = Sheet(360, choice([360, 460]), choice([WHITE, WHITE, pale(), colour()]))
    sheet.code(30, 30, 300)
    sheet.lines(40, 340, 280, sheet.height - 340, 24)
    return sheet.image


DOCUMENTS = (
    page,
    page,
    page,
    book,
    price_list,
    price_list,
    price_list,
    notes,
    notes,
    notes,
    card,
    card,
    card,
    slide,
    code,
)
