"""What the user hid, archived or deleted in Apple Photos, iCloud or Google Photos, on the command line."""

import io
from datetime import UTC, datetime

import pytest
from exports import icloud_details, instagram, takeout_sidecar
from filmed import pan, video_bytes
from made import file_bytes, written, zipped
from skimage import data

from photoplay.analysis.origin.matching import EXCLUDED, Notes
from photoplay.analysis.origin.notes import merge_stored_rows
from photoplay.analysis.origin.settling import settled
from photoplay.analysis.records import REJECTED, Metadata
from photoplay.connectors.file_kinds import RAW_SUFFIXES
from photoplay.connectors.photos_library import EXPORT_ADVICE
from photoplay.connectors.uploads import unpack
from photoplay.service.gathering import note_in

PART_1, PART_2 = (f"iCloud Photos Part {number} of 2/Photos" for number in (1, 2))
YEAR = "Takeout/Google Photos/Photos from 2024"
BUNDLE = "Photos Library.photoslibrary"
DETAILS = icloud_details({"IMG_0001.HEIC": "hidden", "b.jpg": "favorite", "c.jpg": "deleted", "d.jpg": ""})


@pytest.fixture(scope="module")
def images():
    return {name: file_bytes(getattr(data, name)()) for name in ("astronaut", "coffee", "rocket", "chelsea")}


def parse_sidecar(content, path="Photo Details.csv"):
    return note_in(path, lambda: content)


def match_sidecars(sidecars, paths=()):
    notes = {path: note for path, content in sidecars.items() if (note := parse_sidecar(content, path))}
    return Notes(notes, paths, RAW_SUFFIXES)


def settle_file(sidecars, path):
    return settled(Metadata(), path, match_sidecars(sidecars, [path]).about(path))


def get_status(sidecars, path):
    metadata = settle_file(sidecars, path)
    return "hidden" if metadata.is_excluded else "deleted" if metadata.rating == REJECTED else "visible"


def get_names(entries):
    return sorted(entry["path"].rpartition("/")[2] for entry in entries)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (f"{PART_1}/img_0001.heic", "hidden"),
        (f"{PART_1}/IMG_0001.MOV", "hidden"),
        (f"{PART_1}/IMG_E0001.JPG", "hidden"),
        (f"{PART_1}/IMG_0001(1).HEIC", "hidden"),
        (f"{PART_1}/IMG_00011.HEIC", "visible"),
        (f"{PART_1}/c.jpg", "deleted"),
        (f"{PART_1}/d.jpg", "visible"),
        (f"{PART_2}/d.jpg", "hidden"),
        (f"{PART_2}/c.jpg", "visible"),
        (f"{PART_2}/IMG_0001.HEIC", "hidden"),
        ("iCloud Photos Part 2 of 2/Recently Deleted/e.jpg", "deleted"),
        ("Holiday/Photos/IMG_0001.HEIC", "visible"),
    ],
)
def test_icloud_rows_apply_to_their_files(path, expected):
    sidecars = {
        f"{PART_1}/Photo Details.csv": DETAILS,
        f"{PART_2}/Photo Details-1.csv": icloud_details({"d.jpg": "hidden", "c.jpg": ""}),
    }
    assert get_status(sidecars, path) == expected


def test_icloud_rows_give_the_favourite_and_the_date():
    metadata = settle_file({"Fotodetails.csv": DETAILS}, "b.jpg")
    assert (metadata.rating, metadata.time) == (5, datetime(2024, 6, 1, 14, tzinfo=UTC))


@pytest.mark.parametrize(
    "content",
    [
        DETAILS.decode().encode("utf-8-sig"),
        DETAILS.decode().encode("utf-16"),
        DETAILS.replace(b"\r\n", b"\r"),
        b"sep=,\nMy photos\n\n" + DETAILS + b",,,\nTotal,4\n",
        DETAILS.replace(b",", b";").replace(b"01;2024", b"01,2024"),
        DETAILS.replace(b"yes", b"TRUE").replace(b",no", b",FALSE"),
        DETAILS.replace(b"Saturday June 01,2024 2:00 PM GMT", b"2024-06-01 14:00"),
    ],
)
def test_a_csv_saved_by_a_spreadsheet_has_the_same_rows(content):
    assert parse_sidecar(content) == parse_sidecar(DETAILS)


def test_an_invalid_csv_never_reveals_a_hidden_photo():
    truncated = {"Photo Details.csv": DETAILS[: DETAILS.index(b"d.jpg") + len(b"d.jpg,x,no,")]}
    assert get_status(truncated, "d.jpg") == "hidden"
    assert parse_sidecar(truncated["Photo Details.csv"]).problem.startswith("line 5: hidden is ''")
    assert parse_sidecar(b"").bars_export
    assert get_status({"Photo Details.csv": b""}, "d.jpg") == "deleted"
    assert parse_sidecar(b"name,amount\nrent,1\n", "costs.csv") is None


@pytest.mark.parametrize(
    ("content", "is_upload", "retains_rows"),
    [
        (icloud_details({"e.jpg": ""}), True, True),
        (icloud_details({"e.jpg": ""}), False, False),
        (b"", False, True),
    ],
)
def test_stored_rows_survive_another_upload_and_a_damaged_file(content, is_upload, retains_rows):
    merged = merge_stored_rows(parse_sidecar(content), parse_sidecar(DETAILS), is_upload)
    assert ("img_0001.heic" in merged.rows) == retains_rows


def test_deleting_a_photo_deletes_its_row_unless_a_derived_file_needs_it():
    notes = match_sidecars({"Photo Details.csv": DETAILS})
    remaining = notes.without(["IMG_0001.HEIC", "b.jpg"], ["IMG_E0001.JPG"])["photo details.csv"]
    assert sorted(remaining.rows) == ["c.jpg", "d.jpg", "img_0001.heic"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (f"{YEAR}/a.jpg", "hidden"),
        (f"{YEAR}/a-edited.jpg", "hidden"),
        (f"{YEAR}/a-编辑.jpg", "hidden"),
        (f"{YEAR}/a-EFFECTS-editada.jpg", "hidden"),
        (f"{YEAR}/a.mp4", "hidden"),
        (f"{YEAR}/a-side.jpg", "visible"),
        (f"{YEAR}/ab.jpg", "visible"),
        ("Takeout/Google Photos/Archive/b.jpg", "hidden"),
        ("Takeout/Google Fotos/Papierkorb/b.jpg", "deleted"),
        ("Takeout/Google Photos/Bin/b.jpg", "visible"),
        ("Pictures/Archive/b.jpg", "visible"),
    ],
)
def test_takeout_flags_and_directories_apply_to_their_files(path, expected):
    sidecars = {
        f"{YEAR}/a.jpg.json": takeout_sidecar("a.jpg", archived=True, favorited=True),
        f"{YEAR}/a-side.jpg.json": takeout_sidecar("a-side.jpg"),
        "Takeout/Google Photos/Bin/metadata.json": b'{"title": "Bin"}',
    }
    assert get_status(sidecars, path) == expected


@pytest.mark.parametrize("root", ["", "export/", "all.zip/"])
@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("media/posts/202311/5.jpg", True),
        ("media/other/5.jpg", True),
        ("media/moments/202311/8.jpg", True),
        ("messages/inbox/ann_1/photos/7.jpg", True),
        ("messages/ann/123456789_123456789012345_1234567_n.jpg", True),
        ("media/posts/202311/0.jpg", False),
        ("media/IMG_1.jpg", False),
        ("media/holiday/20240518_101500.jpg", False),
        ("media/holiday/202405/IMG_1.jpg", False),
        ("messages/from_ann.jpg", False),
        ("messages/inbox/from_ann.jpg", False),
        ("Holiday/IMG_1.jpg", False),
    ],
)
def test_only_files_of_the_export_are_leftovers(root, path, expected):
    files = {root + name: content for name, content in instagram([b""], b"").items()}
    sidecars = {name: content for name, content in files.items() if name.endswith(".json")}
    assert match_sidecars(sidecars, [*files, root + path]).is_leftover(root + path) == expected


@pytest.fixture
def icloud_export(images):
    """The hidden astronaut also has an exact duplicate and a smaller copy outside the export."""
    details = icloud_details(
        {"hidden.jpg": "hidden", "plain.jpg": "", "hidden.mov": "hidden", "plain.mp4": ""}
    )
    return {
        f"{PART_1}/Photo Details.csv": details,
        f"{PART_1}/hidden.jpg": images["astronaut"],
        f"{PART_1}/plain.jpg": images["coffee"],
        "iCloud Photos Part 1 of 2/Recently Deleted/deleted.jpg": images["rocket"],
        "a.jpg": images["astronaut"],
        "small.jpg": file_bytes(data.astronaut()[::2, ::2]),
    }


def test_story_and_cull_skip_a_hidden_photo_and_its_copies(run, icloud_export, tmp_path):
    written(tmp_path, {"export.zip": zipped(icloud_export)})
    story = run("story", tmp_path, "--json")
    assert get_names(story["photos"]) == ["plain.jpg"]
    culled = run("cull", tmp_path, "--json")
    assert get_names(entry for entry in culled["photos"] if entry["verdict"] == "keep") == ["plain.jpg"]
    for report in (story, culled):
        excluded = (entry for entry in report["skipped"] if entry["reason"] == EXCLUDED)
        assert get_names(excluded) == ["a.jpg", "hidden.jpg", "small.jpg"]


def test_a_photo_named_alone_has_its_csv(run, icloud_export, tmp_path):
    written(tmp_path, icloud_export)
    assert EXCLUDED in run("story", tmp_path / PART_1 / "hidden.jpg", status=1).stderr


def test_a_photo_archived_in_the_context_is_not_picked(run, images, tmp_path):
    sidecar = takeout_sidecar("a.jpg", archived=True)
    written(tmp_path / "roll", {"a.jpg": images["astronaut"], "b.jpg": images["coffee"]})
    written(tmp_path / "export", {f"{YEAR}/a.jpg": images["astronaut"], f"{YEAR}/a.jpg.json": sidecar})
    story = run("story", tmp_path / "roll", "--context", tmp_path / "export", "--json")
    assert get_names(story["photos"]) == ["b.jpg"]


def test_clips_skips_a_hidden_video_and_its_duplicate(run, icloud_export, tmp_path):
    hidden, plain = (video_bytes(pan(seconds, size=(64, 48))) for seconds in (0.2, 0.3))
    videos = {f"{PART_1}/hidden.mov": hidden, "copy.mov": hidden, f"{PART_1}/plain.mp4": plain}
    result = run("clips", written(tmp_path, icloud_export | videos), "--json")
    assert get_names(result) == ["plain.mp4"]


def test_a_photos_library_is_neither_read_nor_written(run, images, tmp_path):
    files = {f"{BUNDLE}/originals/A/a.jpeg": images["astronaut"], "mine.jpg": images["coffee"]}
    directory = written(tmp_path / "Pictures", files)
    (directory / "link").symlink_to(directory / BUNDLE / "originals")
    written(tmp_path, {"Pictures.zip": zipped(files)})
    bundle_files = sorted((directory / BUNDLE).rglob("*"))
    for arguments in (["story", tmp_path / "Pictures.zip"], ["cull", directory, "--xmp"]):
        report = run(*arguments, "--json")
        assert get_names(report["photos"]) == ["mine.jpg"]
        assert {entry["reason"] for entry in report["skipped"]} == {EXPORT_ADVICE}
    assert EXPORT_ADVICE in run("cull", directory / BUNDLE / "originals", "--xmp", status=1).stderr
    for command, name in (("story", "story"), ("book", "book.pdf")):
        result = run(command, directory, "--out", directory / BUNDLE / name, status=1)
        assert "Nothing is written inside" in result.stderr
    assert sorted((directory / BUNDLE).rglob("*")) == bundle_files


def test_an_upload_states_its_size_before_it_is_read():
    archive = io.BytesIO(zipped({"a.jpg": bytes(500), f"{BUNDLE}/b.jpg": bytes(9)}))
    readers = unpack("a.zip", archive) | unpack("c.jpg", io.BytesIO(bytes(7)))
    sizes = {name: reader.size for name, reader in readers.items()}
    assert sizes == {"a.zip/a.jpg": 500, f"a.zip/{BUNDLE}": 0, "c.jpg": 7}
