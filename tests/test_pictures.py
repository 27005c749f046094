import io

import numpy as np
import pytest
from made import file_bytes
from PIL import Image, ImageCms
from PIL.ExifTags import GPS, Base
from skimage import data

from photoplay.analysis.analyser import Analyser
from photoplay.analysis.encoding import decode_features, encode_features
from photoplay.analysis.picture.decode import UnreadablePicture, decode, open_picture, upright_size
from photoplay.analysis.picture.metadata import read_metadata

CAT = Image.fromarray(data.chelsea())
STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def decoded(content, **options):
    with open_picture(content) as image:
        return np.asarray(decode(image, **options), float)


def metadata(**options):
    with open_picture(file_bytes(CAT, **options)) as image:
        return read_metadata(image)


@pytest.fixture(scope="module")
def analyse(model_files):
    return Analyser(model_files)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "HEIF", "WEBP", "AVIF", "TIFF"])
@pytest.mark.parametrize("orientation", STORED_AS)
def test_pictures_are_turned_upright_exactly_once(kind, orientation):
    upright = CAT.resize((150, 100))
    content = file_bytes(upright.transpose(STORED_AS[orientation]), kind=kind, orientation=orientation)
    assert np.abs(decoded(content) - np.asarray(upright)).mean() < 5
    with open_picture(content) as image:
        assert upright_size(image) == upright.size


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "HEIF", "WEBP", "AVIF", "TIFF"])
def test_a_picture_that_needs_no_change_is_decoded(kind):
    assert np.abs(decoded(file_bytes(CAT, kind=kind)) - np.asarray(CAT)).mean() < 5


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_large_picture_is_halved_while_it_keeps_enough_pixels(kind):
    assert decoded(file_bytes(CAT.resize((1600, 1200)), kind=kind), at_least=300).shape == (300, 400, 3)


def test_a_colour_profile_is_applied():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    red = Image.new("RGB", (8, 8), "red")
    assert decoded(file_bytes(red, kind="PNG", icc_profile=swapped))[0, 0] == pytest.approx(
        [0, 0, 255], abs=3
    )
    assert decoded(file_bytes(red, kind="PNG", icc_profile=b"damaged"))[0, 0].tolist() == [255, 0, 0]


def test_transparency_lies_on_white_and_16_bits_are_scaled():
    assert decoded(file_bytes(Image.new("RGBA", (8, 8)), kind="PNG")).min() == 255
    assert decoded(file_bytes(np.full((8, 8), 128 * 257, np.uint16), kind="PNG")).mean() == 128


@pytest.mark.parametrize(
    ("content", "reason"),
    [(b"", "empty"), (b"hello", "not a picture"), (file_bytes(CAT)[:9000], "cut short")],
)
def test_an_unreadable_file_says_why(content, reason):
    with pytest.raises(UnreadablePicture, match=reason):
        decoded(content)


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({Base.DateTimeOriginal: "2024:05:18 09:30:00"}, "2024-05-18T09:30:00"),
        ({Base.DateTimeOriginal: "2024:05:18 24:30:00"}, "2024-05-18T00:30:00"),
        ({Base.DateTimeOriginal: "2024:05:18 09:30:00-04:00"}, "2024-05-18T09:30:00-04:00"),
        (
            {
                Base.DateTimeOriginal: "2024:05:18 09:30:00",
                Base.OffsetTimeOriginal: "+02:00",
                Base.OffsetTime: "+09:00",
            },
            "2024-05-18T09:30:00+02:00",
        ),
        (
            {Base.DateTimeOriginal: "0000:00:00 00:00:00", Base.DateTimeDigitized: "2020:01:02 03:04:05"},
            "2020-01-02T03:04:05",
        ),
        ({Base.DateTimeOriginal: "1970:01:01 00:00:00"}, None),
        ({Base.DateTimeOriginal: "2024:02:31 10:00:00"}, None),
        ({Base.DateTimeOriginal: "    :  :     :  :  "}, None),
    ],
)
def test_capture_time(tags, expected):
    time = metadata(tags=tags).time
    assert (time and time.isoformat()) == expected


def test_capture_time_from_xmp():
    xmp = b'<x xmlns:e="http://ns.adobe.com/exif/1.0/"><d e:DateTimeOriginal="2019-07-01T12:00:00Z"/></x>'
    assert metadata(xmp=xmp).time.isoformat() == "2019-07-01T12:00:00+00:00"
    assert metadata(xmp=b"<broken").time is None


def test_position():
    south_west = {
        GPS.GPSLatitudeRef: "S",
        GPS.GPSLatitude: (33, 30, 0),
        GPS.GPSLongitudeRef: "W",
        GPS.GPSLongitude: (70, 45, 0),
    }
    assert metadata(gps=south_west).gps == (-33.5, -70.75)
    assert metadata(gps={GPS.GPSLatitude: (0, 0, 0), GPS.GPSLongitude: (0, 0, 0)}).gps is None
    assert metadata(gps={GPS.GPSLatitudeRef: "N"}).gps is None


def test_damaged_exif_costs_only_the_metadata(analyse):
    CAT.save(buffer := io.BytesIO(), "PNG", exif=b"Exif\0\0not a TIFF header")
    assert analyse(buffer.getvalue()).metadata.time is None


@pytest.mark.parametrize("size", [(1, 1), (2, 3), (3000, 2), (5, 900)])
def test_any_size_is_analysed(analyse, size):
    features = analyse(file_bytes(CAT.resize(size), kind="PNG"))
    assert (features.width, features.height) == size
    assert 0 <= features.appeal.overall <= 1


def test_features_survive_the_cache(analyse):
    features = analyse(file_bytes(data.astronaut(), "2024:05:18 09:30:00+02:00"))
    restored = decode_features(encode_features(features))
    assert restored.metadata.time.isoformat() == "2024-05-18T09:30:00+02:00"
    assert np.array_equal(restored.look.layout, features.look.layout)
    assert np.array_equal(restored.faces[0].encoding, features.faces[0].encoding)
