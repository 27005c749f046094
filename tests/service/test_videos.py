"""Videos in a library, and clips in its stories."""

import io
import re
import zipfile
from contextlib import closing
from threading import Event

import msgspec
import pytest
from filmed import frames_in, pan, shaken, video_bytes
from furniture import SIDECAR
from made import file_bytes, photo, written, zipped
from skimage import data

from photoplay.service.analysing.pool import Workers
from photoplay.service.keepsakes.renders import Film
from photoplay.service.videos.tending import tend_videos
from photoplay.service.videos.worker import analyse_for_library

PARIS = {1: "N", 2: (48.0, 51.0, 29.0), 3: "E", 4: (2.0, 17.0, 40.0)}
LIVE = {"com.apple.quicktime.content.identifier": "4636F170"}
PHOTOS = {
    f"IMG_{hour}.jpg": file_bytes(getattr(data, name)(), f"2024:05:18 {hour}:00:00", gps=PARIS)
    for hour, name in ((10, "astronaut"), (12, "chelsea"), (14, "rocket"))
}


@pytest.fixture(scope="module")
def videos():
    """Of 13 and 11 o'clock in Paris, which only the photos can tell."""
    return {
        name: video_bytes(frames, tags={"creation_time": f"2024-05-18T{hour}:00:00Z", "title": "SECRET"})
        for name, frames, hour in (("steady.mp4", pan(1), "11"), ("shaky.mov", shaken(pan(1)), "09"))
    }


@pytest.fixture(scope="module")
def video_workers(model_files):
    with closing(Workers(analyse_for_library, model_files, 1)) as workers:
        yield workers


@pytest.fixture
def work(ada, video_workers):
    def work():
        ada.work()
        tend_videos(ada.library.site, video_workers, ada.models, Event())
        return {video["name"]: video for video in ada.items("/videos")}

    return work


@pytest.fixture
def story(ada, work, videos):
    """Approved, with both clips. They have an album of their own."""
    album, _ = ada.upload(PHOTOS)
    ada.upload(videos)
    work()
    story = ada("POST /stories", album=album)
    offered = ada.items(f"/stories/{story['id']}/clips")
    assert ([video["name"] for video in offered], story["clips"]) == (["shaky.mov", "steady.mp4"], [])
    for video in reversed(offered):
        story = ada.edit(story, "POST /clips", video=video["id"])
    return ada.edit(story, "POST /approve")


def stored(ada):
    return sorted(file.parent.name for file in (ada.library.site.home / "users").rglob("*") if file.is_file())


def test_uploads_are_ranked_and_dated(ada, work, videos):
    live = {"IMG_10.MOV": video_bytes(pan(0.2), tags=LIVE)}
    album, receipt = ada.upload({"a.zip": zipped(videos), "cut.mp4": videos["steady.mp4"][:999]})
    assert (receipt["videos"], receipt["added"], ada(f"GET /albums/{album}")["videos"]) == (3, 0, 3)
    assert [(video["pending"], video["appeal"]) for video in ada.items("/videos")] == [(True, None)] * 3
    ada("GET /videos/1/clip", 404)
    steady, shaky, cut = work().values()
    assert (steady["name"], shaky["defects"], cut["name"]) == ("steady.mp4", ["shaky"], "cut.mp4")
    assert (steady["best_start"], steady["best_end"]) == (0, 1)
    assert "damaged" in cut["error"]
    assert len(ada(f"GET /videos/{steady['id']}")["features"]) == 97
    assert len(list(frames_in(ada(f"GET /videos/{steady['id']}/clip")))) == 30
    assert steady["taken_at"] == "2024-05-18T11:00:00+00:00"

    _, receipt = ada.upload(live | PHOTOS | videos, album)
    assert (receipt["added"], receipt["videos"], receipt["live_photos"]) == (3, 2, 1)
    assert [video["taken_at"] for video in work().values()][:2] == [
        f"2024-05-18T{hour}:00:00+02:00" for hour in (13, 11)
    ]
    trashed = b'{"title": "steady.mp4", "photoTakenTime": {"timestamp": "1716030000"}, "trashed": true}'
    ada.upload({"a.zip/steady.mp4.json": trashed}, album)
    assert [video["barred"] for video in work().values()] == [True, False, False]

    before = stored(ada)
    ada.library.site.sweep()
    assert stored(ada) == before
    ada(f"DELETE /albums/{album}")
    assert ada.items("/videos") == stored(ada) == []


@pytest.mark.parametrize(
    ("stem", "seconds", "tags", "is_live"),
    [
        ("IMG_0042", 0.2, LIVE, True),
        ("MVIMG_20240518_101500", 0.2, {}, True),
        ("IMG_0042", 0.2, {}, False),
        ("2024-05-18", 0.2, {}, False),
        ("20240518_101500", 6, {}, False),
    ],
)
def test_a_name_alone_makes_no_live_photo(ada, stem, seconds, tags, is_live):
    video = video_bytes(pan(seconds, size=(64, 48)), tags=tags)
    _, receipt = ada.upload({f"{stem}.mov": video, f"{stem}.jpg": PHOTOS["IMG_10.jpg"]})
    assert (receipt["live_photos"], receipt["videos"]) == (is_live, not is_live)
    album, _ = ada.upload({f"{stem}.mov": video})
    _, receipt = ada.upload({f"{stem}.jpg": PHOTOS["IMG_10.jpg"]}, album)
    [kept] = ada.items("/videos")
    assert (receipt["live_photos"], kept["hidden"]) == (is_live, is_live)


def test_a_watched_folder(ada, work, videos, tmp_path):
    folder = written(tmp_path / "roll", videos)
    ada("POST /allowed-folders", path=str(folder), user=1)
    album = ada("POST /albums", folder=str(folder))["id"]
    first = work()
    assert (len(first), ada(f"GET /albums/{album}")["problem"]) == (2, None)
    assert stored(ada) == ["clips"] * 4

    ada(f"DELETE /videos/{first['shaky.mov']['id']}")
    (folder / "steady.mp4").rename(folder / "moved.mp4")
    written(folder, {"IMG_10.mov": video_bytes(pan(0.2), tags=LIVE)})
    assert len(work()) == 2
    written(folder, {"IMG_10.jpg": PHOTOS["IMG_10.jpg"]})
    assert [video["id"] for video in work().values()] == [first["steady.mp4"]["id"]]
    assert (folder / "shaky.mov").exists()
    (folder / "moved.mp4").unlink()
    assert (work(), ada(f"GET /albums/{album}")["missing"]) == ({}, 1)
    ada(f"DELETE /albums/{album}/missing")
    assert stored(ada) == []


def test_a_renamed_video_keeps_the_rejection_of_its_sidecar(ada, work, videos, tmp_path):
    sidecar = SIDECAR.replace(b'Rating="5"', b'Rating="-1"')
    directory = written(tmp_path / "roll", {"a.mp4": videos["steady.mp4"], "a.mp4.xmp": sidecar})
    ada("POST /allowed-folders", path=str(directory), user=1)
    ada("POST /albums", folder=str(directory))
    assert work()["a.mp4"]["barred"]
    (directory / "a.mp4").rename(directory / "b.mp4")
    assert work()["b.mp4"]["barred"]


def test_clips_are_in_the_page_the_zip_and_the_film(app, ada, story):
    link, visitor = ada(f"POST /stories/{story['id']}/link")["link"], app.test_client()
    archive = zipfile.ZipFile(io.BytesIO(ada(f"GET /stories/{story['id']}/download")))
    preview = ada.client.get(f"/stories/{story['id']}/preview").text
    for page in (visitor.get(link).text, preview, archive.read("index.html").decode()):
        assert re.findall(r'"(Photo|Clip) \d"', page) == ["Photo", "Clip", "Photo", "Clip", "Photo"]
        assert "steady" not in page
    clip = visitor.get(f"{link}/clip-2.mp4").data
    assert clip == archive.read("clip-2.mp4") == ada(f"GET /videos/{story['clips'][1]['id']}/clip")
    assert b"SECRET" not in clip
    assert visitor.get(f"{link}/clip-1.jpg").mimetype == "image/jpeg"
    assert visitor.get(f"{link}/clip-1.mp4", headers={"Range": "bytes=0-1"}).status_code == 206
    assert [visitor.get(f"{link}/clip-{n}.mp4").status_code for n in (0, 3)] == [404, 404]

    ada(f"POST /stories/{story['id']}/slideshow", shape="wide")
    plan = msgspec.json.decode(ada.library.renders.latest(story["id"], "film")["plan"], type=Film)
    assert [scene.kind for scene in plan.scenes] == ["title", "photo", "clip", "photo", "clip", "photo"]
    ada(f"POST /stories/{story['id']}/slideshow", seconds=2)
    ada.work("render")
    assert len(list(frames_in(ada(f"GET /stories/{story['id']}/slideshow/download")))) == 60
    assert "renders" in stored(ada)
    ada(f"DELETE /videos/{story['clips'][1]['id']}")
    ada.work("render")
    assert "renders" not in stored(ada)
    assert visitor.get(f"{link}/clip-2.mp4").status_code == 404


def test_approval_binds_the_clips(app, ada, bob, story):
    story, video = ada(f"POST /stories/{story['id']}/link"), story["clips"][0]["id"]
    ada.edit(story, "POST /clips", 409, video=video)
    story = ada.edit(story, f"POST /clips/{video}/remove")
    assert (story["state"], len(story["clips"])) == ("draft", 1)
    assert app.test_client().get(f"{story['link']}/clip-1.mp4").status_code == 404
    story = ada.edit(ada.edit(story, "POST /approve"), "POST /clips", video=video)
    assert story["state"] == "draft"
    assert len(ada.edit(story, "POST /regenerate")["clips"]) == 2

    bobs, _ = bob.draft([photo(n) for n in range(3)])
    bob.edit(bobs, "POST /clips", 404, video=video)
    assert bob.items("/videos?album=2") == bob.items(f"/stories/{bobs['id']}/clips") == []


@pytest.mark.parametrize("veto", ["album", "period"])
def test_vetoes_hold_for_clips(ada, story, veto):
    path = f"/stories/{story['id']}"
    if veto == "album":
        ada("PATCH /albums/2", hidden=True)
    else:
        ada("POST /hidden-periods", first_day="2024-05-18", last_day="2024-05-18")
    assert ada(f"GET {path}")["clips"] == ada.items(f"{path}/clips") == []
    assert "<video" not in ada.client.get(f"{path}/preview").text
    assert ada(f"GET {path}")["state"] == "draft"
    ada("PATCH /albums/2", hidden=False)
    assert len(ada(f"GET {path}")["clips"]) == (len(story["clips"]) if veto == "album" else 0)
