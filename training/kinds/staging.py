"""Putting flat things and people into scenes. Boxes are in pixels, as (faces, 4)."""

from random import choice, getrandbits, randint, random, uniform

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from photoplay.analysis.arrays import Floats
from training.kinds.sheet import BLACK, WHITE, Colour, Sheet, colour, dark, pale, words
from training.kinds.stock import Stock
from training.spoil import SPOILERS

NO_FACES: Floats = np.zeros((0, 4))


def cropped(picture: Image.Image, least: float, most: float = 1) -> Image.Image:
    width, height = (max(2, int(side * uniform(least, most))) for side in picture.size)
    x, y = randint(0, picture.width - width), randint(0, picture.height - height)
    return picture.crop((x, y, x + width, y + height))


def surface(stock: Stock) -> Image.Image:
    """A close crop of any photo passes for a table or a wall."""
    size = choice([(448, 336), (336, 448)])
    if random() < 0.2:
        return Image.new("RGB", size, colour((0, 0.5), (0.2, 0.9)))
    return cropped(stock.place(), 0.1, 0.6).resize(size)


def lit(picture: Image.Image) -> Image.Image:
    """Uneven, tinted light."""
    light = np.array([[uniform(0.7, 1.05) for _ in range(3)] for _ in range(3)])[..., None]
    light = light * (1, uniform(0.92, 1), uniform(0.8, 1.03)) * uniform(0.8, 1.05)
    field = cv2.resize(light.astype(np.float32), picture.size, interpolation=cv2.INTER_CUBIC)
    return Image.fromarray(cv2.convertScaleAbs(np.asarray(picture) * field))


def hang(
    scene: Image.Image, flat: Image.Image, share: float, tilt: float, boxes: Floats = NO_FACES
) -> Floats:
    """Draw `flat` in perspective over `share` of the scene's width or height. Returns its boxes there."""
    scale = share * min(scene.width / flat.width, scene.height / flat.height)
    flat = flat.resize((max(2, int(flat.width * scale)), max(2, int(flat.height * scale))))
    size = np.array(flat.size)
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * size
    turn = cv2.getRotationMatrix2D((0, 0), uniform(-tilt, tilt), 1)[:, :2]
    skew = np.array([[uniform(-1, 1) for _ in range(2)] for _ in range(4)]) * size * uniform(0, 0.09)
    shift = (scene.size - size) * (uniform(0.1, 0.9), uniform(0.1, 0.7))
    target = (corners - size / 2 + skew) @ turn + size / 2 + shift
    warp = cv2.getPerspectiveTransform(corners.astype(np.float32), target.astype(np.float32))
    layer = Image.fromarray(cv2.warpPerspective(np.asarray(flat.convert("RGBA")), warp, scene.size))
    scene.paste(BLACK, (randint(0, 4), randint(0, 5)), layer.getchannel("A").point(lambda alpha: alpha // 3))
    scene.paste(layer, mask=layer)
    if not len(boxes):
        return NO_FACES
    centres = cv2.perspectiveTransform((boxes[None, :, :2] + boxes[None, :, 2:] / 2) * scale, warp)[0]
    return np.hstack([centres - boxes[:, 2:] * scale / 2, boxes[:, 2:] * scale])


def photographed(flat: Image.Image, stock: Stock) -> Image.Image:
    """On a table or a wall, or held by a thumb."""
    is_held = random() < 0.3
    scene = stock.place().filter(ImageFilter.BoxBlur(uniform(0, 3))) if is_held else surface(stock)
    if is_held:
        flat, y, skin = flat.copy(), flat.height * uniform(0.4, 0.8), uniform(0.45, 1)
        ImageDraw.Draw(flat).ellipse((-70, y, 70, y + 55), tuple(int(c * skin) for c in (235, 180, 150)))
    hang(scene, flat, uniform(0.65, 1.25), choice([4, 12, 30]))
    return lit(scene)


def stand_before(scene: Image.Image, stock: Stock) -> Floats:
    """Draw someone, cut out of their photo, at the scene's lower edge. Returns the box of their face."""
    picture, boxes = stock.person()
    x, y, width, height = boxes[0].tolist()
    outline = [
        (0, -0.25),
        (1, -0.25),
        (1.15, 0.4),
        (0.95, 1),
        (1.8, 1.4),
        (2, 5),
        (-1, 5),
        (-0.8, 1.4),
        (0.05, 1),
        (-0.15, 0.4),
    ]
    mask = Image.new("L", picture.size)
    ImageDraw.Draw(mask).polygon([(x + across * width, y + down * height) for across, down in outline], 255)
    picture.putalpha(mask.filter(ImageFilter.BoxBlur(width / 14)))
    left, top, _, _ = bounds = mask.getbbox() or (0, 0, *picture.size)
    figure = picture.crop(bounds)
    scale = min(scene.height * uniform(0.45, 0.9) / figure.height, 0.6 * scene.width / figure.width)
    figure = ImageOps.scale(figure, scale)
    corner = (int((scene.width - figure.width) * choice([0, 1, random()])), scene.height - figure.height)
    scene.paste(figure, corner, figure)
    return (boxes[:1] - (left, top, 0, 0)) * scale + (*corner, 0, 0)


def lettered(picture: Image.Image) -> Image.Image:
    """With a caption, a headline or a watermark."""
    sheet = Sheet(*picture.size, choice([BLACK, BLACK, WHITE]))
    sheet.image.paste(picture)
    for _ in range(randint(1, 3)):
        x, y = sheet.width * uniform(0.3, 0.7), sheet.height * choice([uniform(0, 0.1), uniform(0.65, 0.9)])
        text = choice([str.upper, str.title])(words(randint(1, 3)))
        sheet.text(x, y, text, sheet.width * uniform(0.04, 0.13), choice([None, colour()]), "ma")
    return sheet.image


def sign() -> Image.Image:
    """A few large words on a board or on a round face, as a cake has."""
    sheet, rows = Sheet(400, randint(120, 320), choice([pale(), colour(), dark()])), randint(1, 3)
    for row in range(rows):
        text = choice([str.upper, str.title])(words(2))[:12]
        sheet.text(
            200, sheet.height * (row + 1) / (rows + 1), text, min(48, sheet.height / (rows + 1)), at="mm"
        )
    mask = Image.new("L", sheet.image.size)
    choice([ImageDraw.Draw(mask).ellipse, ImageDraw.Draw(mask).rectangle])((0, 0, *mask.size), 255)
    sheet.image.putalpha(mask)
    return sheet.image


def bordered(picture: Image.Image, boxes: Floats = NO_FACES) -> tuple[Image.Image, Floats]:
    """With a plain border or letterboxed."""
    thin, wide = (int(max(picture.size) * share) for share in (uniform(0.01, 0.08), uniform(0.05, 0.3)))
    x, y = choice([(thin, thin), (0, wide), (wide, 0), (thin, wide)])
    return ImageOps.expand(picture, (x, y), choice([WHITE, BLACK, pale(), colour()])), boxes + np.array(
        [x, y, 0, 0]
    )


def poster(stock: Stock) -> tuple[Image.Image, Floats]:
    """Faces as on a poster, a cover, a screen, or a framed print or painting."""
    picture, boxes = choice([stock.portrait, stock.portrait, stock.person])()
    scale = 260 / max(picture.size)
    picture, boxes = ImageOps.scale(picture, scale), boxes * scale
    if random() < 0.2:
        picture = ImageOps.colorize(picture.convert("L"), dark(), choice([pale(), colour(value=(0.8, 1))]))
    elif random() < 0.15:
        picture = ImageOps.posterize(picture.filter(ImageFilter.MedianFilter(3)), 3)
    picture = ImageEnhance.Color(picture).enhance(uniform(0.6, 1.4))
    style = choice(["frame", "frame", "screen", "cover", "poster", "poster", "banner"])
    if style == "cover":
        picture = lettered(lettered(picture))
    if style in ("poster", "banner"):
        x, y = (choice([8, 280]), 8) if style == "banner" else (randint(0, 30), randint(0, 70))
        extra = (288, 16) if style == "banner" else (2 * x, y + randint(45, 120))
        sheet = Sheet(picture.width + extra[0], picture.height + extra[1], choice([pale(), dark(), colour()]))
        if style == "banner":
            sheet.lines(15 if x > 8 else picture.width + 20, 25, 250, sheet.height - 40, randint(18, 50))
        else:
            sheet.text(sheet.width / 2, 5, words(2).upper(), y * 0.6, at="ma")
            sheet.lines(15, y + picture.height + 5, sheet.width - 30, extra[1] - y, randint(14, 38))
        sheet.image.paste(picture, (x, y))
        picture, boxes = sheet.image, boxes + np.array([x, y, 0, 0])
    wood = choice([dark(), (120, 80, 40), (190, 155, 70), pale()])
    mount: list[tuple[int, Colour]] = [
        (choice([0, randint(8, 45)]), pale()),
        (2, dark()),
        (randint(4, 18), wood),
        (2, dark()),
    ]
    edge: list[tuple[int, Colour]] = choice([[], [(randint(3, 10), wood)]])
    for width, fill in (
        mount if style == "frame" else [(randint(5, 16), BLACK)] if style == "screen" else edge
    ):
        picture, boxes = ImageOps.expand(picture, width, fill), boxes + np.array([width, width, 0, 0])
    glare = Image.linear_gradient("L").rotate(choice([0, 90, 180, 270])).resize(picture.size)
    picture.paste(WHITE, mask=ImageEnhance.Brightness(glare).enhance(choice([0, uniform(0, 0.4)])))
    return picture, boxes


def spoiled(picture: Image.Image) -> Image.Image:
    """The same size, and grey, short of pixels or damaged."""
    if random() < 0.25:
        return picture.convert("L").convert("RGB")
    if random() < 0.15:
        return ImageOps.scale(picture, uniform(64, 160) / max(picture.size)).resize(picture.size)
    spoil, manner = choice(list(SPOILERS.values())), np.random.default_rng(getrandbits(32))
    return Image.fromarray(spoil(np.asarray(picture), random(), manner))
