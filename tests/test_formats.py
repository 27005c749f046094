import io

import numpy as np
import pillow_heif
import pytest
from made import file_bytes, raw_bytes
from PIL import Image
from PIL.ExifTags import Base
from skimage import data

from photoplay.analysis.picture import heic, raw
from photoplay.analysis.picture.decode import UnreadablePicture, decode, open_picture, upright_size
from photoplay.analysis.picture.metadata import read_metadata
from photoplay.service.export.pictures import render

COFFEE = Image.fromarray(data.coffee())
TIME = "2024:05:18 09:30:00"
STORED_AS = {1: 0, 3: 180, 6: 90, 8: 270}


def difference(content, expected=COFFEE, at_least=None):
    with open_picture(content) as image:
        assert upright_size(image) == expected.size
        picture = decode(image, at_least)
    return np.abs(np.asarray(picture, float) - np.asarray(expected.resize(picture.size, Image.BOX))).mean()


def saved(image, kind, **options):
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("orientation", STORED_AS)
def test_raw_is_read_upright_through_its_preview(orientation):
    content = raw_bytes(COFFEE.rotate(STORED_AS[orientation], expand=True), TIME, orientation=orientation)
    assert difference(content) < 4
    with open_picture(content) as image:
        metadata = read_metadata(image)
    assert (metadata.taken_at, metadata.camera, metadata.is_captured) == (
        "2024-05-18T09:30:00",
        "Canon EOS 6D",
        True,
    )
    assert difference(render(content, None).full) < 4


def test_raw_with_only_a_thumbnail_is_developed():
    with open_picture(raw_bytes(COFFEE.rotate(90, expand=True), orientation=6, preview=False)) as image:
        grey = np.asarray(decode(image).convert("L"))
    assert np.corrcoef(grey.ravel(), np.ravel(COFFEE.convert("L").resize((300, 200))))[0, 1] > 0.9


def test_the_tags_of_a_cr3_file():
    first, second = Image.Exif(), Image.Exif()
    first[Base.Model], second[Base.DateTimeOriginal] = "Canon EOS R5", TIME
    tags = raw._own_tags(b"\0\0\0\x18ftypcrx CMT1" + first.tobytes()[6:] + b"CMT2" + second.tobytes()[6:])
    assert list(tags.values()) == [dict(first), dict(second), {}]


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("layout", [{}, {"tile_size": 128, "thumbnails": [64]}])
def test_the_fast_heic_decoder_agrees_with_libheif(orientation, layout):
    content = file_bytes(COFFEE.resize((300, 200)), kind="HEIF", orientation=orientation, **layout)
    reduced, whole = heic.reduced_heic(content, 2), pillow_heif.open_heif(content).to_pillow()
    assert np.abs(np.asarray(reduced, float) - np.asarray(whole.reduce(2))).mean() < 4


@pytest.mark.parametrize("turned_already", [False, True])
def test_a_heic_that_has_lost_its_rotation_follows_its_exif(turned_already):
    size = {Base.ExifImageWidth: 400, Base.ExifImageHeight: 600}
    stored = COFFEE if turned_already else COFFEE.rotate(90, expand=True)
    content = file_bytes(stored, kind="HEIF", orientation=1, tags=size)
    content = content.replace(b"\1\x12\0\3\0\0\0\1\0\1", b"\1\x12\0\3\0\0\0\1\0\6")
    assert difference(content) < 4 > difference(content, at_least=150)


def test_a_heic_that_names_display_p3_by_number():
    orange = Image.new("RGB", (64, 64), (200, 100, 50))
    content = saved(orange, "HEIF", save_nclx_profile=True, color_primaries=12)
    in_srgb = Image.new("RGB", (64, 64), (215, 93, 31))  # by the linear P3-to-sRGB matrix
    assert difference(content, in_srgb) < 2 > difference(content, in_srgb, at_least=32)


def test_a_tiff_of_floats_runs_from_0_to_1():
    grey = COFFEE.convert("L")
    assert difference(saved(Image.fromarray(np.float32(grey) / 255), "TIFF"), grey.convert("RGB")) < 1


def test_a_large_heic_thumbnail_is_used():
    content = file_bytes(COFFEE, kind="HEIF", thumbnails=[200])
    with open_picture(content) as image:
        assert decode(image, at_least=140).width == 200


@pytest.mark.parametrize(
    "content",
    [
        saved(COFFEE.convert("CMYK"), "JPEG", quality=95),
        saved(COFFEE, "GIF", save_all=True, append_images=[COFFEE.rotate(180)]),
        saved(COFFEE, "MPO", save_all=True, append_images=[COFFEE.rotate(180)], quality=95),
        saved(COFFEE.convert("RGBA"), "PNG"),
        file_bytes(COFFEE) + b"\0\0\0\x18ftypmp42 the video of a Motion Photo",
        file_bytes(COFFEE)[:-2],
        file_bytes(COFFEE, progressive=True)[:-2],
        saved(COFFEE.convert("CMYK"), "JPEG", quality=95)[:-2],
    ],
    ids=["CMYK", "GIF", "MPO", "alpha", "motion", "no end", "progressive, no end", "CMYK, no end"],
)
def test_other_ordinary_files(content):
    assert difference(content, at_least=300) < 4
    assert difference(render(content, None).full) < 5


@pytest.mark.parametrize("padding", [False, True], ids=["cut", "filled with zeros"])
@pytest.mark.parametrize("kind", ["JPEG", "progressive", "PNG", "HEIF", "tiled HEIF", "WEBP", "AVIF", "RAW"])
def test_a_half_copied_file_is_refused(kind, padding):
    special = {"progressive": {"progressive": True}, "tiled HEIF": {"kind": "HEIF", "tile_size": 128}}
    options = special.get(kind, {"kind": kind})
    content = raw_bytes(COFFEE) if kind == "RAW" else file_bytes(COFFEE, **options)
    half = content[: len(content) * 2 // 3]
    with pytest.raises(UnreadablePicture):
        difference(half.ljust(len(content) * padding, b"\0"), at_least=150)


def test_a_raw_file_is_developed_where_its_preview_is_too_small_to_print():
    raw = raw_bytes(Image.fromarray(data.coffee()), preview=False)
    for needed, size in (0, (300, 200)), (400, (600, 400)):
        with open_picture(raw, needed) as image:
            assert image.size == size
