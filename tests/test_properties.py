"""What holds for any input. The examples are seeded; HYPOTHESIS_PROFILE=fuzz tries many new ones."""

import io
import json
from contextlib import suppress

import msgspec
import pytest
from exports import facebook, instagram, takeout, xmp
from hypothesis import given, settings
from hypothesis import strategies as st
from made import file_bytes, raw_bytes, written, zipped
from messy import clean, messy, outing
from PIL import Image
from skimage import data

from photoplay.analysis.origin.matching import Notes
from photoplay.analysis.origin.names import read_name
from photoplay.analysis.origin.notes import Note, read_note
from photoplay.analysis.origin.settling import localised, settled
from photoplay.analysis.picture.decode import UnreadablePicture, decode, open_picture
from photoplay.analysis.picture.metadata import read_metadata
from photoplay.analysis.picture.times import is_possible, parse_time
from photoplay.analysis.records import Metadata
from photoplay.connectors.file_kinds import RAW_SUFFIXES, UnreadableFile
from photoplay.connectors.uploads import unpack
from photoplay.service.album import read_album
from photoplay.service.cameras import parse_shift, shift_text
from photoplay.service.errors import Problem
from photoplay.service.folders import Folders
from photoplay.service.storytelling import tell_story

TINY = Image.fromarray(data.chelsea()).resize((48, 32))
TIME = "2024:05:18 09:30:00"
PICTURES = [raw_bytes(TINY, TIME), raw_bytes(TINY.resize((64, 48)), preview=False)] + [
    file_bytes(TINY, TIME, kind, gps={2: (1, 2, 3), 4: (1, 2, 3)}, camera="A B", xmp=xmp(Rating=1))
    for kind in ("JPEG", "PNG", "HEIF", "WEBP", "AVIF", "TIFF")
]
NOTES = [
    (name, json.loads(content))
    for service in (instagram, facebook, takeout)
    for name, content in service([b"a", b"b"], b"c").items()
    if name.endswith(".json")
]
PIECES = [
    "IMG_",
    "PXL_",
    "2020",
    "1018",
    "10",
    "24",
    "99",
    "-",
    "_",
    ".",
    ":",
    " ",
    "T",
    "Z",
    "+",
    "at",
    "PM",
]
PIECES += [
    "(1)",
    "-edited",
    ".jpg",
    ".json",
    ".xmp",
    "/",
    "\\",
    "\n",
    "é",
    "٣",
    "\udce9",
    "İ",
    "a" * 40,
    "1h",
    "d",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=14).map("".join)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)
FIELDS = [
    "geoData",
    "latitude",
    "longitude",
    "media_metadata",
    "photo_metadata",
    "exif_data",
    "taken_timestamp",
]
words = st.text("abcé🌻 '\"<>&[]%#", min_size=1, max_size=5)


@st.composite
def damaged(draw, contents):
    content = bytearray(draw(st.sampled_from(contents)))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(-min(600, len(content)), min(600, len(content))))
        content[start : start + draw(st.integers(0, 4))] = draw(st.binary(max_size=4))
    return bytes(content[: draw(st.none() | st.integers(0, len(content)))])


def changed(draw, content):
    """With any one value in it replaced, or one field added."""
    if not content or not isinstance(content, dict | list) or not draw(st.integers(0, 9)):
        return draw(values | st.dictionaries(st.sampled_from(FIELDS), values))
    copy = content.copy()
    key = draw(
        st.sampled_from([*content, *FIELDS[:4:3]] if isinstance(content, dict) else range(len(content)))
    )
    copy[key] = changed(draw, content.get(key) if isinstance(content, dict) else content[key])
    return copy


def check_storable(record):
    assert msgspec.json.decode(msgspec.json.encode(record), type=type(record)) == record


@given(texts)
def test_any_text_gives_a_possible_time_or_none(text):
    for found in (parse_time(text) or Metadata(), read_name(text)):
        assert found.time is None or is_possible(found.time)
        check_storable(found)
    with suppress(Problem):
        assert parse_shift(shift_text(parse_shift(text))) == parse_shift(text)


@given(st.datetimes().filter(is_possible), st.sampled_from(["%Y:%m:%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.%f"]))
def test_a_written_time_is_read_back(time, form):
    assert parse_time(time.strftime(form)).time == time.replace(microsecond=0)


@given(st.data(), st.sampled_from(NOTES))
def test_any_json_gives_a_note_or_a_named_error(data, named):
    name, content = named
    if note := read_note(name, json.dumps(changed(data.draw, content)).encode):
        check_storable(note)
        said = [note.metadata, *note.posted.values()]
        assert len(localised([settled(Metadata(), "x.jpg", said)], lambda _: None)) == 1


@given(damaged([xmp(Rating=1, CreateDate="2020-01-01T10:00+01:00", GPSLatitude="1,2N", GPSLongitude="1,2E")]))
def test_any_xmp_gives_a_note_or_a_named_error(content):
    note = read_note("x.xmp", lambda: content)
    assert (note.kind, bool(note.problem)) in {("xmp", False), ("unread", True)}
    check_storable(note)


@given(texts, st.lists(texts, max_size=4))
def test_a_sidecar_with_the_whole_name_is_always_the_one(name, others):
    picture, right = f"album/{name}.jpg", Note("takeout", Metadata(caption="right"))
    notes = {f"album/{other}.json": Note("takeout") for other in others if name.lower() not in other.lower()}
    notes |= {"posts_1.json": Note("posts", posted={other: Metadata() for other in others})}
    matched = Notes(notes | {f"{picture}.json": right}, [picture, *others], RAW_SUFFIXES)
    assert matched.about(picture)[0] == right.metadata
    assert all(matched.was_shared(other) in (True, False, None) for other in others)


@given(st.binary() | damaged(PICTURES))
def test_any_bytes_give_a_picture_or_a_named_error(content):
    try:
        with open_picture(content) as image:
            metadata, picture = read_metadata(image), decode(image, at_least=16)
    except UnreadablePicture as error:
        assert str(error)
    else:
        assert picture.mode == "RGB"
        check_storable(metadata)


@given(damaged([zipped({"a/é.jpg": b"picture" * 9, "b.json": b"{}"})]))
def test_any_zip_gives_its_files_or_a_named_error(content):
    with suppress(UnreadableFile):
        assert {read() for read in unpack("a.zip", io.BytesIO(content)).values()} <= {
            b"picture" * 9,
            b"{}",
            b"",
        }


@pytest.fixture(scope="module")
def chosen(model_files, tmp_path_factory):
    """The contents that are picked from these files."""
    folders = Folders(tmp_path_factory.mktemp("home"), model_files.folder)

    def chosen(files, order=sorted):
        sources = order(written(tmp_path_factory.mktemp("event"), files).iterdir())
        return [pick.photo.digest for pick in tell_story(read_album(list(sources), folders), 4).story.picks]

    return chosen


@pytest.fixture(scope="module")
def event():
    return list(clean(outing()).values())


@settings(max_examples=15)
@given(st.data())
def test_names_order_nesting_zips_and_copies_do_not_change_the_picks(chosen, event, data):
    contents = data.draw(st.permutations(event + data.draw(st.lists(st.sampled_from(event), max_size=3))))
    files, in_zip = {}, {}
    for number, content in enumerate(contents):
        path = "/".join(data.draw(st.lists(words, min_size=1, max_size=3)))
        suffix = data.draw(st.sampled_from(["jpg", "JPEG", "png"]))
        data.draw(st.sampled_from([files, in_zip]))[f"{path}_{number}.{suffix}"] = content
    files |= {"some.zip": zipped(in_zip)} if in_zip else {}
    expected = chosen({f"{number}.jpg": content for number, content in enumerate(event)})
    assert chosen(files, lambda sources: data.draw(st.permutations(sorted(sources)))) == expected


def test_the_hosts_zone_and_locale_change_nothing(run, tmp_path):
    source = written(tmp_path / "event", messy(outing()) | {"only.dng": raw_bytes(TINY.rotate(180), TIME)})
    hosts = [{"TZ": "UTC"}, {"TZ": "Pacific/Kiritimati", "LC_ALL": "C", "PYTHONUTF8": "0", "LANGUAGE": "tr"}]
    first, second = (run("story", source, "--json", home=tmp_path / str(n), **h) for n, h in enumerate(hosts))
    assert first == second
