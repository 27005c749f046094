"""Labelled examples, real and made up."""

from random import choice, randint, random, uniform

import numpy as np
from PIL import Image, ImageOps

from photoplay.analysis.arrays import Floats
from training.kinds import staging
from training.kinds.documents import DOCUMENTS, identity_card, notes, slide
from training.kinds.screens import screenshot
from training.kinds.sheet import BLACK, WHITE, colour, pale
from training.kinds.staging import (
    NO_FACES,
    bordered,
    cropped,
    hang,
    lettered,
    lit,
    photographed,
    poster,
    spoiled,
)
from training.kinds.stock import Stock


def turned(picture: Image.Image) -> Image.Image:
    """A camera that points down at a table cannot tell which way is up."""
    return picture.rotate(choice([0] * 9 + [90, 180, 270]), expand=True)


def retaken(picture: Image.Image, kind: str, stock: Stock) -> tuple[Image.Image, str]:
    """A variation on a real picture. A board becomes a photo when someone stands before it."""
    if kind == "photo":
        return choice([spoiled, lit])(cropped(choice([picture, ImageOps.mirror(picture)]), 0.85)), kind
    if random() < 0.3:
        staging.stand_before(picture := picture.copy(), stock)
        return picture, "photo"
    return turned(choice([photographed(picture, stock), lit(cropped(picture, 0.5)), spoiled(picture)])), kind


def made_up_kind(stock: Stock) -> tuple[Image.Image, str]:
    draw = random()
    if draw < 0.12:
        flat = choice(DOCUMENTS)(stock)
        return turned(choice([flat, lit(flat), lit(cropped(flat, 0.4))])), "document"
    if draw < 0.38:
        picture = turned(photographed(choice(DOCUMENTS)(stock), stock))
        return spoiled(picture) if random() < 0.15 else picture, "document"
    if draw < 0.40:
        return photographed(ImageOps.expand(screenshot(stock), 14, BLACK), stock), "document"
    if draw < 0.60:
        return cropped(screenshot(stock), choice([1, 1, 1, 0.6])), "screenshot"
    return awkward_photo(stock), "photo"


def awkward_photo(stock: Stock) -> Image.Image:
    """Photos go through the same staging as documents, so that pasting and lettering give nothing away."""
    picture, draw = stock.photo(), random()
    if draw < 0.1:
        picture = choice([lit(notes(stock)), photographed(slide(stock), stock)])
        staging.stand_before(picture, stock)
    elif draw < 0.2:
        hang(picture, choice([choice(DOCUMENTS)(stock), poster(stock)[0]]), uniform(0.12, 0.35), 6)
    elif draw < 0.32:
        hang(picture, staging.sign(), uniform(0.3, 0.7), 6)
    elif draw < 0.46:
        return lettered(picture)
    elif draw < 0.58:
        return choice([bordered(picture)[0], collage(stock)[0]])
    elif draw < 0.72:
        return cropped(picture, 0.05, 0.6)
    elif draw < 0.75:
        return choice([lit, Image.Image.copy])(Image.new("RGB", (64, 64), colour((0, 1), (0, 1))))
    else:
        return spoiled(turned(picture))
    return picture


def collage(stock: Stock) -> tuple[Image.Image, Floats]:
    """Photos side by side, whose people were all there."""
    parts, gap = [choice([stock.person, stock.portrait])() for _ in range(randint(2, 3))], choice([0, 6, 20])
    scales = [220 / picture.height for picture, _ in parts]
    lefts = np.cumsum(
        [gap] + [int(part[0].width * scale) + gap for part, scale in zip(parts, scales, strict=True)]
    )
    top = choice([gap, randint(0, 120)])
    whole = Image.new("RGB", (lefts[-1], 220 + 2 * top), choice([WHITE, BLACK, pale(), colour((0, 0.3))]))
    placed = []
    for (picture, boxes), scale, left in zip(parts, scales, lefts, strict=False):
        whole.paste(ImageOps.scale(picture, scale), (left, top))
        placed.append(boxes * scale + (left, top, 0, 0))
    return whole, np.vstack(placed)


def uncovered(boxes: Floats, before: Image.Image, after: Image.Image) -> Floats:
    """The faces that are in the picture and that nothing was drawn over."""
    same = (np.asarray(before) == np.asarray(after)).all(axis=2)
    areas = [same[max(0, y) : y + height, max(0, x) : x + width] for x, y, width, height in boxes.astype(int)]
    return boxes[[area.sum() > 0.8 * box[2] * box[3] for area, box in zip(areas, boxes, strict=True)]]


def made_up_faces(stock: Stock) -> tuple[Image.Image, Floats, Floats]:
    """A picture, the boxes of its real faces, and those of its printed ones."""
    draw, real, printed = random(), NO_FACES, NO_FACES
    if draw < 0.55:
        scene, real = (
            stock.person() if draw < 0.15 else (choice([stock.place(), staging.surface(stock)]), real)
        )
        for _ in range(choice([1, 1, 1, 2])):
            before, (flat, boxes) = scene.copy(), poster(stock)
            hung = hang(scene, flat, uniform(0.2, 0.5 if len(real) else 0.92), choice([0, 3, 10]), boxes)
            real, printed = (
                uncovered(real, before, scene),
                np.vstack([uncovered(printed, before, scene), hung]),
            )
        if draw > 0.43:
            before = scene.copy()
            real = staging.stand_before(scene, stock)
            printed = uncovered(printed, before, scene)
    elif draw < 0.59:
        scene = staging.surface(stock)
        flat, boxes = identity_card(stock)
        printed = hang(scene, flat, uniform(0.5, 1), 15, boxes)
    elif draw < 0.69:
        scene = stock.place()
        if random() < 0.6:
            hang(
                scene,
                choice([slide(stock), ImageOps.expand(stock.place(), 20, colour())]),
                uniform(0.5, 1),
                3,
            )
        real = staging.stand_before(scene, stock)
    elif draw < 0.76:
        scene, real = bordered(*choice([stock.person, stock.portrait])())
    elif draw < 0.81:
        scene, real = collage(stock)
    else:
        scene, real = choice([stock.person, stock.person, stock.portrait])()
        scene = spoiled(scene)
    return choice([lit, lit, spoiled, Image.Image.copy, Image.Image.copy])(scene), real, printed
