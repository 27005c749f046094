"""Where a picture's time, place and rating come from."""

import codecs
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from exports import CAPTION, takeout_sidecar, xmp
from made import file_bytes
from PIL import Image
from PIL.ExifTags import GPS, Base

from photoplay.analysis.origin.matching import Notes
from photoplay.analysis.origin.names import read_name
from photoplay.analysis.origin.notes import read_note
from photoplay.analysis.origin.settling import localised, settled
from photoplay.analysis.picture.decode import open_picture
from photoplay.analysis.picture.metadata import read_metadata
from photoplay.analysis.places import zones_from
from photoplay.analysis.records import Metadata
from photoplay.connectors.file_kinds import RAW_SUFFIXES

NOTHING = Metadata()
LONG = "a_very_long_name_that_google_cuts_short_at_46_characters"


def inside(iptc=None, **options):
    content = file_bytes(Image.new("RGB", (8, 8)), **options)
    if iptc:
        fields = b"".join(bytes([28, 2, tag, 0, len(value)]) + value for tag, value in iptc.items())
        block = b"Photoshop 3.0\08BIM\x04\x04\0\0" + len(fields).to_bytes(4) + fields + b"\0"
        content = content[:2] + b"\xff\xed" + (len(block) + 2).to_bytes(2) + block + content[2:]
    with open_picture(content) as image:
        return read_metadata(image)


def described(path, notes=(), own=NOTHING, beside=()):
    read = {name: read_note(name, lambda content=content: content) for name, content in dict(notes).items()}
    matched = Notes({name: note for name, note in read.items() if note}, [path, *beside], RAW_SUFFIXES)
    return settled(own, path, matched.about(path))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("IMG-20201018-WA0007.jpg", "2020-10-18"),
        ("WhatsApp Image 2020-10-18 at 14.05.09 (1).jpeg", "2020-10-18T14:05:09"),
        ("IMG_20201018_140509.jpg", "2020-10-18T14:05:09"),
        ("IMG_20201018_140509123_HDR.jpg", "2020-10-18T14:05:09"),
        ("IMG20201018140509.jpg", "2020-10-18T14:05:09"),
        ("20201018_140509.heic", "2020-10-18T14:05:09"),
        ("2020-10-18 14.05.09.jpg", "2020-10-18T14:05:09"),
        ("photo_12@18-10-2020_14-05-09.jpg", "2020-10-18T14:05:09"),
        ("photo_2020-10-18_14-05-09.jpg", "2020-10-18T14:05:09"),
        ("signal-2020-10-18-140509_002.jpeg", "2020-10-18T14:05:09"),
        ("signal-2020-10-18-14-05-09-123.jpg", "2020-10-18T14:05:09"),
        ("Screenshot 2020-10-18 at 2.05.09\u202fPM.png", "2020-10-18T14:05:09"),
        ("WhatsApp Image 2020-10-18 at 2.05.09\u202fp.m..jpg", "2020-10-18T14:05:09"),
        ("2020-10-18 14.05.09 Amsterdam.jpg", "2020-10-18T14:05:09"),
        ("Screen Shot 2020-10-18 at 12.05.09 AM.png", "2020-10-18T00:05:09"),
        ("PXL_20201018_140509123.MP.jpg", "2020-10-18T14:05:09+00:00"),
        ("FB_IMG_1603029909000.jpg", "2020-10-18T14:05:09+00:00"),
        ("2020-10-18/IMG_0042.jpg", None),
        ("IMG_20201318_140509.jpg", None),
        ("20981018.jpg", None),
        ("23481593101_ef7d55f39d_o.jpg", None),
        ("20201018_10157463728192837_1234567890123456_n.jpg", None),
        ("a3f20201018bc4d5e6f7a8b9.jpg", None),
    ],
)
def test_dates_in_names(name, expected):
    assert read_name(name).taken_at == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"iptc": {55: b"20190701", 60: b"120509+0200"}}, "2019-07-01T12:05:09+02:00"),
        ({"iptc": {55: b"20190701"}}, "2019-07-01"),
        ({"iptc": {62: b"20190701", 63: b"120509"}}, "2019-07-01T12:05:09"),
        ({"time": "2019:07:01 03:05:09 PM"}, "2019-07-01T15:05:09"),
        ({"time": "2000:01:01 00:00:00"}, None),
        ({"iptc": {60: b"120509"}}, None),
        ({"xmp": xmp(DateCreated="2019-07-01", CreateDate="2019-07-01T12:05:09")}, "2019-07-01T12:05:09"),
        ({"xmp": xmp(DateCreated="1965-07-01", CreateDate="2019-07-01T12:05:09")}, "1965-07-01"),
        (
            {"gps": {GPS.GPSDateStamp: "2019:07:01", GPS.GPSTimeStamp: (12, 5, 9)}},
            "2019-07-01T12:05:09+00:00",
        ),
        (
            {"time": "2098:01:01 10:00:00", "xmp": xmp(CreateDate="2019-07-01T12:05:09")},
            "2019-07-01T12:05:09",
        ),
        (
            {"time": "2045:01:01 10:00:00", "xmp": xmp(CreateDate="2019-07-01T12:05:09")},
            "2019-07-01T12:05:09",
        ),
        ({"time": "2045:01:01 10:00:00"}, "2045-01-01T10:00:00"),
        ({"time": "2019:07:01 12:05:09", "tags": {Base.OffsetTime: "+09:00"}}, "2019-07-01T12:05:09"),
        ({"time": "2019:07:01 12:05:09", "tags": {Base.OffsetTimeOriginal: "   :  "}}, "2019-07-01T12:05:09"),
    ],
)
def test_dates_in_the_file(options, expected):
    assert inside(**options).taken_at == expected


def test_the_file_beats_its_sidecar_which_beats_its_name_which_beats_the_last_save():
    name, sidecar = (
        "IMG_20030303_030303.jpg",
        {"IMG_20030303_030303.xmp": xmp(CreateDate="2002-02-02T02:02:02")},
    )
    saved = inside(tags={Base.DateTime: "2004:04:04 04:04:04"})
    assert described(name, sidecar, inside(time="2001:01:01 01:01:01")).time.year == 2001
    assert described(name, sidecar, saved).time.year == 2002
    assert described(name, own=saved).time.year == 2003
    assert described("x.jpg", own=saved).time.year == 2004


@pytest.mark.parametrize(
    ("picture", "sidecar"),
    [
        ("x.jpg", "x.jpg.json"),
        ("x.jpg", "x.json"),
        ("x.JPG", "x.jpg.JSON"),
        ("x.jpg", "x.jpg.supplemental-metadata.json"),
        ("PXL_20231006_063000139.jpg", "PXL_20231006_063000139.jpg.supplemental-metada.json"),
        (f"{LONG}.jpg", f"{LONG[:46]}.json"),
        (f"{LONG[:47]}.jpg", f"{LONG[:46]}.json"),
        (f"{LONG[:47]}(1).jpg", f"{LONG[:46]}(1).json"),
        ("x(1).jpg", "x.jpg(1).json"),
        ("x(1).jpg", "x(1).jpg.json"),
        ("x(1).jpg", "x.jpg.supplemental-metadata(1).json"),
        ("x-edited.jpg", "x.jpg.json"),
        ("x-modifie\u0301.jpg", "x.jpg.json"),
        ("x-edited(1).jpg", "x.jpg(1).json"),
        ("x(1)-edited.jpg", "x.jpg(1).json"),
        ("cafe\u0301.jpg", "caf\u00e9.jpg.json"),
    ],
)
@pytest.mark.parametrize("folder", ["1.zip/Album", "2.zip/Album"])
def test_each_takeout_picture_gets_its_own_sidecar(picture, sidecar, folder):
    others = ["x.jpg(2).json", "y.jpg.json", *["x.jpg.json", f"{LONG[:46]}.json"] * ("(1)" in picture)]
    notes = {f"1.zip/Album/{name}": takeout_sidecar(description="wrong") for name in others}
    notes |= {f"1.zip/Other/{sidecar}": takeout_sidecar(description="wrong")}
    notes |= {f"{folder}/{sidecar}": takeout_sidecar(description="right")}
    assert described(f"1.zip/Album/{picture}", notes).caption == "right"


def test_a_picture_does_not_take_a_neighbours_sidecar():
    notes = {"a/x.jpg.json": takeout_sidecar(), f"a/{LONG[:46]}.json": takeout_sidecar(f"{LONG}-1.jpg")}
    for name in ("x(1).jpg", "x.png", "xx.jpg", f"{LONG}-2.jpg"):
        assert described(f"a/{name}", notes).time is None
    of_raw = {"x.xmp": xmp(Rating=2)}
    assert described("x.jpg", of_raw, beside=["x.CR2"]).rating is None
    assert described("x.CR2", of_raw, beside=["x.jpg"]).rating == described("x.jpg", of_raw).rating == 2


SAVED_AS = {
    "with a byte-order mark": lambda content: codecs.BOM_UTF8 + content,
    "with Windows line endings": lambda content: content.replace(b"\n", b"\r\n"),
    "with old Mac line endings": lambda content: content.replace(b"\n", b"\r"),
    "in UTF-16": lambda content: content.decode().encode("utf-16"),
    "with blank lines around it": lambda content: b"\n \n" + content + b"\n\n",
}


@pytest.mark.parametrize("saved", SAVED_AS)
def test_sidecars_as_editors_save_them(saved):
    packet = b'<?xml version="1.0"?>\n' + xmp(Rating=4, GPSLatitude="48,51.5N", GPSLongitude="2,15,0W")
    notes = {"x.jpg.json": takeout_sidecar(description=CAPTION), "x.xmp": packet}
    expected = described("x.jpg", notes)
    assert (expected.caption, expected.rating, expected.gps) == (CAPTION, 4, (48.858333, -2.25))
    assert (
        described("x.jpg", {name.upper(): SAVED_AS[saved](data) for name, data in notes.items()}) == expected
    )


def test_an_odd_field_costs_no_other():
    as_text = takeout_sidecar(geoData={"latitude": "1.5", "longitude": "2"}, description="a\r\nb\0")
    assert (described("x.jpg", {"x.json": as_text}).gps, described("x.jpg", {"x.json": as_text}).caption) == (
        (1.5, 2),
        "a\nb",
    )
    assert described("x.jpg", {"x.json": takeout_sidecar(geoData="N/A")}).time.year == 2020


def test_a_damaged_sidecar_names_the_cause_and_other_json_is_passed_over():
    assert "line 1" in read_note("x.jpg.json", lambda: b'{"photoTakenTime": ').problem
    assert "not XML" in read_note("x.xmp", lambda: b"<a>").problem
    assert read_note("package.json", lambda: b"[1, 2") is None


@pytest.mark.parametrize(
    ("own", "notes", "rating"),
    [
        ({"xmp": xmp(Rating=3)}, {}, 3),
        ({"tags": {Base.Rating: 4}}, {}, 4),
        ({"xmp": xmp(Rating=5)}, {"x.jpg.xmp": xmp(Rating=-1)}, -1),
        ({"xmp": xmp(Rating=-1)}, {"x.xmp": xmp(Rating=0)}, 0),
        ({}, {"x.xmp": xmp(Rating=3, PickLabel=1)}, -1),
        ({}, {"x.jpg.json": takeout_sidecar(favorited=True)}, 5),
        ({}, {"x.jpg.json": takeout_sidecar(favorited=True, trashed=True)}, -1),
    ],
)
def test_the_users_marks(own, notes, rating):
    assert described("x.jpg", notes, inside(**own)).rating == rating


def test_universal_times_become_local_by_the_place_or_by_a_neighbour(model_files):
    paris, nowhere = {"latitude": 48.86, "longitude": 2.29}, {"latitude": 0, "longitude": 0}
    placed, unplaced = (
        described("x.jpg", {"x.json": takeout_sidecar(geoData=geo)}) for geo in (paris, nowhere)
    )
    in_tokyo = Metadata(datetime(2020, 9, 13, 20, tzinfo=ZoneInfo("Asia/Tokyo")))
    with_both = described("x.jpg", {"x.json": takeout_sidecar()}, Metadata(datetime(2020, 9, 13, 8, 26, 40)))

    def local(*pictures):
        return localised(pictures, zones_from(model_files.places))[0].taken_at

    assert unplaced.gps is None
    assert local(placed, in_tokyo) == local(unplaced, placed) == "2020-09-13T14:26:40+02:00"
    assert local(unplaced, in_tokyo) == "2020-09-13T21:26:40+09:00"
    assert local(unplaced, with_both) == "2020-09-13T08:26:40-04:00"
    assert local(unplaced) == "2020-09-13T12:26:40+00:00"
