import numpy as np
import pytest
import skimage.data
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from photoplay.analysis.faces.printed import is_printed
from photoplay.analysis.models.network import Network
from photoplay.analysis.picture.content import read_content
from photoplay.analysis.picture.kind import kind_from, kind_of

ASTRONAUT_FACE = np.array([178, 66, 92, 112])


@pytest.fixture(scope="module")
def content(model_files):
    network = Network(model_files.content)
    return lambda picture: read_content(network, np.asarray(picture))


@pytest.fixture
def kind(content):
    return lambda picture, face=False, camera=False: kind_of(
        content(picture), shows_someone=face, from_camera=camera
    )


def sample(name):
    return Image.fromarray(getattr(skimage.data, name)()).convert("RGB")


def write(picture, position, text, size, ink="black"):
    ImageDraw.Draw(picture).text(position, text, ink, ImageFont.load_default(size))


def chat(paper):
    screen = Image.new("RGB", (360, 740), paper)
    write(screen, (15, 8), "9:41\n\n<  Anna", 16, "grey")
    for row, text in enumerate(
        ["Are you there yet?", "Five more minutes", "We are at the gate", "See you soon"] * 2
    ):
        x, y = 15 + 140 * (row % 2), 100 + 75 * row
        ImageDraw.Draw(screen).rounded_rectangle((x, y, x + 190, y + 48), 18, ["#ddd", "#4af"][row % 2])
        write(screen, (x + 14, y + 14), text, 17)
    return screen


@pytest.mark.parametrize("name", ["astronaut", "chelsea", "coffee", "rocket", "camera", "brick"])
def test_photos_stay_photos_however_spoiled(kind, name):
    photo = sample(name)
    blurred, tiny = photo.filter(ImageFilter.GaussianBlur(6)), photo.resize((48, 48))
    dark, blown = photo.point(lambda value: value // 6), photo.point(lambda value: value * 3)
    assert {kind(picture) for picture in (photo, blurred, tiny, dark, blown)} == {"photo"}


@pytest.mark.parametrize("name", ["page", "text"])
def test_print_and_handwriting_are_documents(kind, name):
    assert kind(sample(name)) == "document"


def test_a_receipt_askew_on_a_table_is_a_document(kind):
    receipt = Image.new("RGBA", (220, 400), "white")
    write(receipt, (20, 15), "CORNER SHOP\n\n" + "Bread and milk        4.20\nTea            12.99\n" * 8, 15)
    receipt, table = receipt.rotate(12, Image.Resampling.BICUBIC, expand=True), sample("gravel")
    table.paste(receipt, (100, 35), receipt)
    assert kind(table, camera=True) == "document"


@pytest.mark.parametrize("paper", ["white", "black"])
def test_a_chat_is_a_screenshot_unless_a_camera_took_it(kind, paper):
    assert kind(chat(paper)) == kind(chat(paper), face=True) == "screenshot"
    assert kind(chat(paper), camera=True) == "document"


def test_a_face_decides_only_a_doubtful_picture():
    doubtful, sure = np.array([0, 0.5, -5]), np.array([0, 8, -5])
    assert kind_from(doubtful, shows_someone=False, from_camera=True) == "document"
    assert kind_from(doubtful, shows_someone=True, from_camera=True) == "photo"
    assert kind_from(sure, shows_someone=True, from_camera=True) == "document"


@pytest.mark.parametrize("border", [(0, 0), (25, 25), (150, 0)])
def test_a_portrait_is_real_with_or_without_a_border(content, border):
    picture = ImageOps.expand(sample("astronaut"), border, "black")
    box = np.add(ASTRONAUT_FACE, (*border, 0, 0)) / (picture.size * 2)
    assert not is_printed(content(picture), tuple(box))


@pytest.mark.parametrize("side", [256, 512])
def test_the_same_portrait_on_a_poster_is_printed(content, side):
    left = min(96, 512 - side)
    wall, poster = sample("brick"), Image.new("RGB", (276, 330), "gold")
    poster.paste(sample("astronaut").crop((left, 0, left + side, side)).resize((256, 256)), (10, 10))
    write(poster, (18, 275), "SPACE TALK", 40)
    wall.paste(poster, (150, 60))
    box = (ASTRONAUT_FACE - (left, 0, 0, 0)) * 256 / side + (160, 70, 0, 0)
    assert is_printed(content(wall), tuple(box / (wall.size * 2)))


@pytest.mark.parametrize("box", [(0, 0, 0, 0), (0.99, 0.99, 0.001, 0.001), (-0.2, -0.2, 1.4, 1.4)])
def test_boxes_at_and_beyond_the_edge_are_judged(content, box):
    with np.errstate(divide="raise", invalid="raise"):
        assert not is_printed(content(sample("astronaut")), box)
