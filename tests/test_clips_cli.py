"""`clips`, and clips in a story and a slideshow."""

import json
import re

import pytest
from filmed import frames_in, pan, shaken, video_bytes
from made import file_bytes, tune, written, zipped
from skimage import data

PARIS = {1: "N", 2: (48.0, 51.0, 29.0), 3: "E", 4: (2.0, 17.0, 40.0)}


@pytest.fixture(scope="module")
def event(tmp_path_factory):
    """Photos at 10, 12 and 14 in Paris. Videos of 11 and 13 o'clock there, in UTC."""

    def video(frames, hour):
        tags = {"creation_time": f"2024-05-18T{hour:02}:00:00Z", "location": "+48.8584+002.2945/"}
        return video_bytes(frames, tags=tags)

    files = {
        f"IMG_{hour}.jpg": file_bytes(getattr(data, name)(), f"2024:05:18 {hour}:00:00", gps=PARIS)
        for hour, name in ((10, "astronaut"), (12, "chelsea"), (14, "rocket"))
    }
    green = (picture * [0, 1, 0] for picture in pan(2))
    files |= {
        "steady.mp4": (steady := video((picture.astype("uint8") for picture in green), 11)),
        "more.zip": zipped({"shaky.MOV": video(shaken(pan(2)), 9), "again.mp4": steady}),
        "IMG_10.MOV": video_bytes(pan(0.5), tags={"com.apple.quicktime.content.identifier": "4636F170"}),
        "song.mp4": tune(1, "mp4", "aac"),
    }
    return written(tmp_path_factory.mktemp("event"), files)


def test_videos_are_ranked_and_the_others_named(run, event, tmp_path):
    videos = run("clips", event, "--features", "--json", home=tmp_path)
    assert [video["path"].rpartition("/")[2] for video in videos] == ["again.mp4", "steady.mp4", "shaky.MOV"]
    assert videos[0]["appeal"] == videos[1]["appeal"] > videos[2]["appeal"]
    assert (videos[2]["best_start"], videos[2]["best_end"], videos[2]["defects"]) == (0, 2, ["shaky"])
    assert len(videos[0]["features"]) == 97

    moved = written(tmp_path / "moved", {"other name.mp4": (event / "steady.mp4").read_bytes()})
    cached = run("clips", moved, home=tmp_path, PYTHONPROFILEIMPORTTIME="1")
    assert "video.analyser" not in cached.stderr and "videos.ranking" in cached.stderr
    assert "0:00–0:02" in cached.stdout

    notes = run("clips", event, home=tmp_path).stderr
    assert "IMG_10.MOV: the moving part of a Live Photo." in notes
    assert "song.mp4: it has sound and no picture." in notes
    assert "no videos in" in run("clips", event / "IMG_10.jpg", status=1).stderr
    assert "No video could be ranked" in run("clips", event / "song.mp4", status=1).stderr


def test_clips_join_the_page_in_time_order(run, event, tmp_path):
    plain = run("story", event, "--json")
    story = run("story", event, "--clip-count", 5, "--out", tmp_path, "--json")
    assert story["photos"] == plain["photos"]
    assert "clips" not in plain and plain["skipped"] == []
    assert [clip["taken_at"] for clip in story["clips"]] == [f"2024-05-18T{h}:00:00+02:00" for h in (11, 13)]
    page = (tmp_path / "index.html").read_text()
    assert re.findall(r'"((?:Photo|Clip) \d)"', page) == ["Photo 1", "Clip 1", "Photo 2", "Clip 2", "Photo 3"]
    assert b"48.858" not in (tmp_path / "clip-1.mp4").read_bytes()

    assert "Clip: " in run("story", event, "--clips", "-n", 3, "--out", tmp_path).stdout
    assert [file.name for file in tmp_path.glob("*.mp4")] == ["clip-1.mp4"]


def test_a_video_of_another_time_stays_out(run, event, tmp_path):
    late = video_bytes(pan(2), tags={"creation_time": "2024-06-18T10:00:00Z"})
    story = run("story", event / "IMG_12.jpg", written(tmp_path, {"late.mp4": late}), "--clips", "--json")
    assert story["clips"] == []
    assert [one["reason"] for one in story["skipped"]] == ["it was not filmed on the days of the photos"]


def test_a_clip_plays_in_the_slideshow(run, event, tmp_path):
    out = tmp_path / "film.mp4"
    film = run("slideshow", event, "--clip-count", 2, "--seconds", 3, "--out", out, "--json")
    assert [clip["path"].rpartition("/")[2] for clip in film["clips"]] == ["again.mp4"]
    assert "room for 1 of the 2 clips" in json.dumps(film["notes"])
    index = [scene["kind"] for scene in film["scenes"]].index("clip")
    end = round(30 * sum(scene["seconds"] for scene in film["scenes"][: index + 1]))
    middles = [picture[400:700:4, 800:1100:4].astype(int) for picture in frames_in(out.read_bytes())]
    assert len(middles) == 90
    red, green, _ = middles[end - 17].mean(axis=(0, 1))
    assert green > 20 + 5 * red
    assert "Photoplay made" in run("clips", out, status=1).stderr
