"""A clip that shows an excluded person is shown nowhere."""

import io
import zipfile
from contextlib import closing
from functools import partial
from threading import Event

import pytest
from filmed import video_bytes
from made import file_bytes
from skimage import data
from upgrades import rerun_clip_faces_migration

from photoplay.service.analysing.pool import Workers
from photoplay.service.videos.tending import tend_videos
from photoplay.service.videos.worker import analyse_for_library

# The width is no multiple of 16, so decoded rows are padded.
FACE_FRAME, EMPTY_FRAME = data.astronaut()[:270, :362], data.coffee()[:270, :362]


@pytest.fixture(scope="module")
def video_workers(model_files):
    with closing(Workers(analyse_for_library, model_files, 1)) as workers:
        yield workers


@pytest.fixture
def process_videos(ada, video_workers):
    return partial(tend_videos, ada.library.site, video_workers, ada.models, Event())


@pytest.fixture(scope="module")
def videos():
    """The face is in view for only a fifth of a second, and not in the poster."""
    frames = [EMPTY_FRAME] * 19 + [FACE_FRAME] * 6 + [EMPTY_FRAME] * 5
    return {"face.mp4": video_bytes(frames), "empty.mp4": video_bytes([EMPTY_FRAME[::-1]] * 10)}


@pytest.fixture
def story(ada, videos, process_videos):
    """Shared, with both clips. The person's only photo is in another album."""
    ada.upload({"portrait.jpg": file_bytes(data.astronaut())})
    album, _ = ada.upload(videos | {"rocket.jpg": file_bytes(data.rocket())})
    ada.work()
    process_videos()
    story = ada("POST /stories", album=album)
    for video in ada.items("/videos"):
        story = ada.edit(story, "POST /clips", video=video["id"])
    ada.edit(story, "POST /approve")
    return ada(f"POST /stories/{story['id']}/link")


def set_show(user, show):
    user("PATCH /people/1", show=show)


def get_names(videos):
    return sorted(video["name"] for video in videos)


def count_zipped_clips(user, story):
    names = zipfile.ZipFile(io.BytesIO(user(f"GET /stories/{story['id']}/download"))).namelist()
    return sum(name.endswith(".mp4") for name in names)


def test_an_exclusion_bars_the_clip_until_it_is_lifted(app, ada, story):
    path = f"/stories/{story['id']}"
    set_show(ada, "never")
    ada("DELETE /albums/1")  # the person outlives their photo
    [barred] = [video for video in ada.items("/videos") if video["barred"]]
    assert barred["name"] == "face.mp4"
    current = ada(f"GET {path}")
    assert get_names(current["clips"]) == get_names(ada.items(f"{path}/clips")) == ["empty.mp4"]
    ada.edit(current, "POST /clips", 422, video=barred["id"])
    ada.edit(current, "POST /approve")
    assert count_zipped_clips(ada, story) == 1
    assert app.test_client().get(f"{story['link']}/clip-2.mp4").status_code == 404

    set_show(ada, "usual")
    assert get_names(ada.items(f"{path}/clips")) == ["empty.mp4", "face.mp4"]
    ada(f"DELETE /videos/{barred['id']}")
    stored = ada.library.site._database.execute("select length(face_encodings) from videos").fetchall()
    assert stored == [(0,)]


def test_an_unsearched_clip_is_withheld_and_its_story_stays_approved(app, ada, story, process_videos):
    path, visitor = f"/stories/{story['id']}", app.test_client()
    ada(f"POST {path}/slideshow", shape="wide")
    rerun_clip_faces_migration(ada.library.site)
    assert count_zipped_clips(ada, story) == 2  # nobody is excluded

    set_show(ada, "never")
    assert [video["unsearched"] for video in ada.items("/videos")] == [True, True]
    assert ada(f"GET {path}")["state"] == "published"
    assert count_zipped_clips(ada, story) == 0
    assert ada(f"GET {path}/slideshow")["state"] == "outdated"
    assert "<video" not in visitor.get(story["link"]).text
    assert visitor.get(f"{story['link']}/clip-1.mp4").status_code == 404

    for video in ada.items("/videos"):
        ada.library.pictures.video(video["id"]).unlink()  # the search needs only the stored excerpt
    ada.work()
    process_videos()
    states = {video["name"]: (video["barred"], video["unsearched"]) for video in ada.items("/videos")}
    assert states == {"face.mp4": (True, False), "empty.mp4": (False, False)}
