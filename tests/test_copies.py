"""One picture in several files, the user's marks, and photos with no time."""

from pathlib import Path

import pytest
from exports import xmp
from made import file_bytes, raw_bytes, written
from messy import CAMERA, PHONE
from PIL import Image, ImageEnhance
from PIL.ExifTags import Base
from skimage import data

TIME = "2024:05:18 09:30:00"
CAT, COFFEE, ROCKET = (Image.fromarray(pixels) for pixels in (data.chelsea(), data.coffee(), data.rocket()))
ORIGINAL = file_bytes(CAT, TIME, camera=PHONE)
EDIT = ImageEnhance.Color(CAT.crop((40, 20, 420, 290))).enhance(1.3)
SMALL = file_bytes(CAT.resize((300, 200)), quality=70)


@pytest.fixture
def picks(run, tmp_path):
    def picks(files, *options):
        story = run("story", written(tmp_path, files), *options, "--json")
        return [(Path(p["path"]).name, p["taken_at"], len(p["alternatives"])) for p in story["photos"]]

    return picks


@pytest.mark.parametrize(
    ("others", "best"),
    [
        ({"IMG_0001.dng": raw_bytes(CAT, TIME, PHONE)}, "IMG_0001.jpg"),
        ({"IMG_0001.ORIGINAL.dng": raw_bytes(CAT.resize((600, 400)), TIME, PHONE)}, "IMG_0001.jpg"),
        ({"IMG_0001.dng": raw_bytes(CAT.resize((1353, 900)), TIME, PHONE)}, "IMG_0001.dng"),
        ({"IMG_0001.MOV": b"video", "IMG_0001.AAE": b"edits", "A copy of it.jpg": ORIGINAL}, "IMG_0001.jpg"),
        ({"IMG-20240601-WA0001.jpg": SMALL, "photo_2024-06-02_10-00-00.jpg": SMALL + b"\0"}, "IMG_0001.jpg"),
        ({"IMG_E0001.jpg": file_bytes(EDIT, TIME, camera=PHONE)}, "IMG_E0001.jpg"),
        (
            {"IMG_E0001.jpg": file_bytes(CAT.crop((0, 0, 200, 120)).rotate(90), TIME, camera=PHONE)},
            "IMG_E0001.jpg",
        ),
        ({"IMG_0001-edited.jpg": file_bytes(EDIT)}, "IMG_0001-edited.jpg"),
        ({"IMG_0001-Edit.jpg": file_bytes(CAT.convert("L"), TIME, camera=PHONE)}, "IMG_0001-Edit.jpg"),
        (
            {
                "cat.jpg": file_bytes(
                    ImageEnhance.Contrast(CAT).enhance(1.1),
                    TIME,
                    camera=PHONE,
                    tags={Base.DateTime: "2024:06:01 20:00:00"},
                )
            },
            "cat.jpg",
        ),
    ],
)
def test_one_picture_in_several_files_is_one_candidate(picks, others, best):
    assert picks({"IMG_0001.jpg": ORIGINAL} | others) == [(best, "2024-05-18T09:30:00", 0)]


def test_a_sent_copy_does_not_join_two_frames_of_a_burst(run, tmp_path):
    frames = [CAT.crop((left, 0, left + 440, 300)) for left in (0, 1)]
    files = {
        f"{n}.jpg": file_bytes(frame, f"2024:05:18 09:30:0{n}", camera=PHONE)
        for n, frame in enumerate(frames)
    }
    files["sent.jpg"] = file_bytes(frames[1].resize((330, 225)))
    [pick] = run("story", written(tmp_path, files), "--json")["photos"]
    assert {Path(path).name for path in (pick["path"], *pick["alternatives"])} == {"0.jpg", "1.jpg"}


def test_unrelated_files_with_one_name_stay_apart(picks):
    files = {"x.jpg": ORIGINAL, "x.dng": raw_bytes(COFFEE, TIME, CAMERA), "x-edited.jpg": file_bytes(ROCKET)}
    assert {name for name, *_ in picks(files)} == files.keys()


def test_a_favourite_comes_first_and_a_rejected_picture_never(run, picks, staged, tmp_path):
    files = {file.name: file.read_bytes() for file in staged.iterdir() if "-" not in file.name}
    [(usual, *_)] = picks(files, "-n", 1)
    favourite = "cat.jpg" if usual != "cat.jpg" else "coffee.jpg"
    assert picks({f"{favourite}.xmp": xmp(Rating=5)}, "-n", 1)[0][0] == favourite

    written(tmp_path, {"cat.jpg.xmp": xmp(Rating=-1), "sent.jpg": SMALL})
    story = run("story", tmp_path, "--json")
    assert len(story["photos"]) == 5
    assert "cat.jpg" not in str(story["photos"])
    rejected = [
        Path(entry["path"]).name for entry in story["skipped"] if entry["reason"] == "marked as rejected"
    ]
    assert rejected == ["cat.jpg", "sent.jpg"]


def test_rejecting_a_spare_copy_keeps_the_picture(picks):
    assert picks({"cat.jpg": ORIGINAL, "sent.jpg": SMALL, "sent.xmp": xmp(Rating=-1)})[0][0] == "cat.jpg"


def test_photos_with_no_time_join_the_scene_that_they_look_like(run, tmp_path):
    left, right, _ = data.stereo_motorcycle()
    files = {
        "a.jpg": file_bytes(left, "2024:05:18 09:00:00"),
        "b.jpg": file_bytes(CAT, "2024:05:18 15:00:00"),
        "undated.jpg": file_bytes(right[100:, 250:]),
        "IMG-20240518-WA0001.jpg": file_bytes(COFFEE),
        "IMG-20240518-WA0002.jpg": file_bytes(ROCKET),
    }
    seen = {Path(p["path"]).name: p for p in run("inspect", written(tmp_path, files), "--json")}
    assert seen["undated.jpg"]["scene"] == seen["a.jpg"]["scene"]
    assert seen["undated.jpg"]["shot"] < seen["b.jpg"]["shot"] < seen["IMG-20240518-WA0001.jpg"]["shot"]
    assert (seen["IMG-20240518-WA0002.jpg"]["taken_at"], len({p["scene"] for p in seen.values()})) == (
        "2024-05-18",
        4,
    )
    run("story", tmp_path, "--out", tmp_path / "out")
    assert not Image.open(next(tmp_path.glob("out/*WA0001.jpg"))).getexif()
