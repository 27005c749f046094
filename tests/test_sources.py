import os
import shutil
import zipfile
from pathlib import Path
from unittest.mock import Mock

import pytest
from made import zipped

from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.connectors.listing import SourceError, list_sources
from photoplay.connectors.out_folder import OutFolder

CLUTTER = ["._a.jpg", ".thumbnails/b.jpg", "@eaDir/c.jpg", "__MACOSX/d.jpg", "notes.txt"]


def fill(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)


def names(source):
    return [picture.path.removeprefix(f"{source}/") for picture in list_sources([source]).pictures]


def test_a_folder_is_searched_to_any_depth_in_natural_order(tmp_path):
    fill(tmp_path, "IMG_10.JPG", "IMG_9.heic", "more/deep/x.png", *CLUTTER)
    (tmp_path / "more/loop").symlink_to(tmp_path)
    assert names(tmp_path) == ["IMG_9.heic", "IMG_10.JPG", "more/deep/x.png"]


def test_a_junction_counts_as_a_link(tmp_path, monkeypatch):
    """Only Windows has them, and lists each as a plain folder but for `is_junction`."""
    fill(tmp_path, "a.jpg", "junction/private.jpg")
    scandir = os.scandir

    def as_on_windows(folder):
        for entry in scandir(folder):
            listed = Mock(wraps=entry, path=entry.path)
            listed.name, listed.is_junction.return_value = entry.name, entry.name == "junction"
            yield listed

    monkeypatch.setattr(os, "scandir", as_on_windows)
    assert names(tmp_path) == ["a.jpg", "junction/private.jpg"]
    assert [file.name for file in list_sources([tmp_path], follow_links=False).pictures] == ["a.jpg"]


def test_a_zip_is_read_in_place(tmp_path):
    with zipfile.ZipFile(tmp_path / "trip.zip", "w") as archive:
        for name in ("day/1.jpg", *CLUTTER):
            archive.writestr(name, name)
    assert [picture.read() for picture in list_sources([tmp_path / "trip.zip"]).pictures] == [b"day/1.jpg"]
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gone", "No such"),
        ("gone.zip", "No such"),
        ("bad.zip", "not a complete zip"),
        ("empty", "no pictures"),
    ],
)
def test_an_unusable_source_is_named(tmp_path, name, message):
    fill(tmp_path, "bad.zip", "empty/notes.json")
    with pytest.raises(SourceError, match=message):
        list_sources([tmp_path / name])


def test_a_broken_link_is_listed_so_that_it_can_be_reported(tmp_path):
    (tmp_path / "gone.jpg").symlink_to(tmp_path / "nowhere")
    with pytest.raises(UnreadableFile, match="No such"):
        list_sources([tmp_path]).pictures[0].read()


def test_a_story_inside_its_source_is_passed_over_but_can_be_named(tmp_path):
    fill(tmp_path, "a.jpg")
    out = OutFolder(tmp_path / "story")
    out.write("01-a.jpg", b"pick")
    out.write("contact-sheet.jpg", b"sheet")
    assert names(tmp_path) == ["a.jpg"]
    assert names(tmp_path / "story") == ["01-a.jpg"]


def test_a_story_is_passed_over_inside_a_zip_too(tmp_path):
    fill(tmp_path / "trip", "a.jpg")
    OutFolder(tmp_path / "trip/story").write("01-a.jpg", b"pick")
    assert names(Path(shutil.make_archive(tmp_path / "trip", "zip", tmp_path / "trip"))) == ["a.jpg"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_a_zip_that_does_not_name_its_encoding(tmp_path, encoding):
    name = "Été/café.jpg".encode(encoding)
    (tmp_path / "a.zip").write_bytes(
        zipped({(plain := "x" * (len(name) - 4) + ".jpg"): b"1"}).replace(plain.encode(), name)
    )
    assert names(tmp_path / "a.zip") == ["Été/café.jpg"]
    assert list_sources([tmp_path / "a.zip"]).pictures[0].read() == b"1"


def test_an_out_folder_replaces_only_its_own_unchanged_files(tmp_path):
    fill(tmp_path, "index.html")
    first = OutFolder(tmp_path)
    for name in ("index.html", "01.jpg", "02.jpg", "03.jpg"):
        first.write(name, b"first")
    (tmp_path / "02.jpg").write_text("retouched")
    second = OutFolder(tmp_path, spare=[tmp_path / "03.jpg"])
    for name in ("index.html", "02.jpg"):
        second.write(name, b"second")
    assert {file.name: file.read_text() for file in tmp_path.glob("[!.]*")} == {
        "index.html": "index.html",
        "index-2.html": "second",
        "02.jpg": "retouched",
        "02-2.jpg": "second",
        "03.jpg": "first",
    }
