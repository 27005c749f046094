import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from made import file_bytes
from PIL import Image
from PIL.ExifTags import IFD, Base
from skimage import data

from photoplay.service.cli import main

GOOD = ["coffee.jpg", "cat.jpg", "motorcycle.jpg", "astronaut.jpg", "photographer.jpg", "rocket.jpg"]


def names(entries):
    return [Path(entry["path"]).name for entry in entries]


def test_the_story_keeps_the_good_takes_and_says_why_it_is_short(run, staged):
    story = run("story", staged, "--json")
    assert story["title"] == "Cape Canaveral, 18–19 May 2024"
    assert names(story["photos"]) == GOOD
    assert names(story["skipped"]) == ["page.jpg"]
    assert "distinct shots is 6" in story["notes"][0]
    cat = story["photos"][1]
    assert " ".join(cat) == "path taken_at caption act scene shot people reason alternatives"
    assert {Path(path).name for path in cat["alternatives"]} == {"cat-blurred.jpg", "cat-overexposed.jpg"}
    assert "of 3 takes" in cat["reason"]
    assert story["face_ratio"]["context"] is None


def test_the_same_story_from_an_empty_cache_another_zone_and_a_zip(run, staged, tmp_path):
    story = run("story", staged, "-n", 4, "--json")
    assert run("story", staged, "-n", 4, "--json", home=tmp_path, TZ="Asia/Tokyo") == story
    archive = shutil.make_archive(tmp_path / "event", "zip", staged)
    assert names(run("story", archive, "-n", 4, "--json")["photos"]) == names(story["photos"])


def test_documents_come_back_on_request(run, staged):
    assert "page.jpg" in names(run("story", staged, "--keep-documents", "--json")["photos"])


def test_inspect(run, staged, tmp_path):
    (tmp_path / "bad.jpg").write_text("not a picture")
    (tmp_path / "phone.HEIC").write_bytes(
        file_bytes(np.rot90(data.astronaut()[:400]), kind="HEIF", orientation=6)
    )
    pictures = run("inspect", staged, tmp_path, "--json")
    by_name = dict(zip(names(pictures), pictures, strict=True))
    astronaut, phone = by_name["astronaut.jpg"], by_name["phone.HEIC"]
    assert (astronaut["taken_at"], astronaut["gps"]) == ("2024-05-19T09:30:08", [28.4, -80.605])
    assert (phone["width"], phone["height"], phone["taken_at"], phone["gps"]) == (512, 400, None, None)
    assert phone["faces"][0]["box"] == pytest.approx([178, 62, 92, 115], abs=12)
    assert phone["faces"][0]["person"] == astronaut["faces"][0]["person"] is not None
    assert (astronaut["defects"], by_name["cat-blurred.jpg"]["defects"]) == ([], ["blurred"])
    assert by_name["astronaut-dark.jpg"]["shot"] == astronaut["shot"] != by_name["page.jpg"]["shot"]
    assert by_name["page.jpg"]["kind"] == "document"
    assert "not a picture" in by_name["bad.jpg"]["error"]
    assert "cat-blurred.jpg" in run("inspect", staged).stdout


def test_out_is_upright_private_and_self_contained(run, staged, tmp_path):
    source = shutil.copytree(staged, tmp_path / "source")
    sideways = file_bytes(
        np.rot90(data.coffee()), "2024:05:18 09:30:04", orientation=6, comment=b"SECRET", xmp=b"SECRET"
    )
    (source / "coffee.jpg").write_bytes(sideways + b"SECRET")
    before = {file: file.read_bytes() for file in source.iterdir()}
    out = source / "story"
    for _ in range(2):
        assert names(run("story", source, "--out", out, "--json")["photos"]) == GOOD

    picks = sorted(out.glob("0*"))
    assert [file.name for file in picks] == [
        f"{number:02}-{name}" for number, name in enumerate(GOOD, start=1)
    ]
    assert Image.open(picks[0]).size == (600, 400)
    assert Image.open(picks[0]).getexif().get_ifd(IFD.Exif)[Base.DateTimeOriginal] == "2024:05:18 09:30:04"
    assert not any(Image.open(file).getexif().get_ifd(IFD.GPSInfo) for file in out.glob("*.jpg"))
    assert not any(b"SECRET" in file.read_bytes() for file in out.iterdir())
    page = (out / "index.html").read_text()
    assert re.findall(r'(?:src|href)="(.{5})', page) == ["data:"] * 7  # and the icon
    assert "Cape Canaveral" in page
    assert Image.open(out / "contact-sheet.jpg").width > 800
    assert {file: file.read_bytes() for file in before} == before


def test_names_stay_text(run, tmp_path):
    source = tmp_path / "<b onload=x>é"
    source.mkdir()
    (source / "[red]cat\x1b[2J.jpg").write_bytes(file_bytes(data.chelsea()))
    (source / os.fsdecode(b"caf\xe9.jpg")).write_bytes(file_bytes(data.coffee()))
    table = run("story", source, "--out", tmp_path / "out").stdout
    assert "[red]cat" in table
    assert "\x1b" not in table
    assert "<b onload" not in (tmp_path / "out/index.html").read_text()
    assert all(Path(photo["path"]).exists() for photo in run("story", source, "--json")["photos"])


def test_an_unreadable_file_is_named_and_the_story_still_told(run, staged, tmp_path):
    (tmp_path / "half.jpg").write_bytes((staged / "cat.jpg").read_bytes()[:20_000])
    output = run("story", staged, tmp_path).stdout
    assert re.search(r"Skipped .*half.jpg: damaged or cut short", output)
    assert "rocket.jpg" in output


@pytest.mark.parametrize("case", ["missing", "empty", "unreadable", "documents", "context", "out", "cache"])
def test_a_failure_is_one_line(run, staged, tmp_path, case):
    (tmp_path / "empty").mkdir()
    (tmp_path / "features.db").write_text("not a database, nor a picture")
    arguments = {
        "missing": [tmp_path / "nowhere"],
        "empty": [tmp_path / "empty"],
        "unreadable": [tmp_path / "features.db"],
        "documents": [staged / "page.jpg"],
        "context": [staged, "--context", tmp_path / "nowhere"],
        "out": [staged, "--out", tmp_path / "features.db"],
        "cache": [staged],
    }[case]
    result = run("story", *arguments, "--json", status=1, **({"home": tmp_path} if case == "cache" else {}))
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)


def test_wrong_usage_is_status_2(run, staged):
    assert "-n" in run("story", staged, "-n", 0, status=2).stderr


def test_the_demo_says_that_it_is_staged(run, tmp_path):
    assert "staged" in run("demo", "--out", tmp_path).stdout
    assert len(list(tmp_path.glob("story/0*.jpg"))) == 6


def test_every_command_and_option_is_documented():
    manual = (Path(__file__).parents[1] / "docs/commands.md").read_text()
    for name, command in main.commands.items():
        assert f"photoplay {name}" in manual
        assert [
            option for p in command.params for option in p.opts if option[0] == "-" and option not in manual
        ] == []
