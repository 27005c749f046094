"""The video queue: an exception in one video, and what exports say of a video."""

import errno
from threading import Event

import pytest
from exports import icloud_details

from photoplay.analysis.records import Metadata
from photoplay.analysis.video.records import DEFECTS, Excerpt, Stretch, Video
from photoplay.service.videos import tending
from photoplay.service.videos.worker import VideoResult

FEATURES = {"mean-max-luminance": 100.0, "actual-fps": 30.0}
RECORD = Video(
    64, 48, 1, Metadata(), "", FEATURES, 0, dict.fromkeys([*DEFECTS, "luminance"], 1.0), 1, Stretch(0, 1, 1)
)


class FakeWorkers:
    """Raises for a file whose content is `failing_content`, and returns `RECORD` for any other."""

    def __init__(self, failing_content=None):
        self.failing_content = failing_content

    def run(self, jobs):
        for job in jobs:
            if (content := job.file.read()) == self.failing_content:
                raise ZeroDivisionError
            yield job, VideoResult(b"", (RECORD, Excerpt(content, content)))


def process_videos(user, failing_content=None):
    tending.tend_videos(user.library.site, FakeWorkers(failing_content), user.models, Event())


def get_errors(user):
    return {video["name"]: video["error"] for video in user.items("/videos") if not video["pending"]}


def patch_to_raise(monkeypatch, target, name, trigger, error):
    """Make `target.name` raise `error` when `trigger` is among its arguments."""
    original = getattr(target, name)

    def call(*arguments):
        if trigger in arguments:
            raise error
        return original(*arguments)

    monkeypatch.setattr(target, name, call)


@pytest.fixture(autouse=True)
def uploads(ada, bob):
    ada.upload({"bad.mp4": b"bad", "good.mp4": b"good"})
    bob.upload({"other.mp4": b"other"})


@pytest.mark.parametrize("step", ["analyse", "save", "settle", "settle again"])
def test_an_exception_fails_only_its_video(ada, bob, monkeypatch, step):
    if step == "settle again":
        process_videos(ada)
        ada.library.videos.unsettle(1)
    if step == "save":
        patch_to_raise(monkeypatch, type(ada.library.pictures), "staged", b"bad", ZeroDivisionError())
    elif step != "analyse":
        patch_to_raise(monkeypatch, tending, "settled_video", "bad.mp4", ZeroDivisionError())
    process_videos(ada, b"bad" if step == "analyse" else None)
    assert get_errors(ada) == {"bad.mp4": "its processing failed with ZeroDivisionError", "good.mp4": None}
    assert get_errors(bob) == {"other.mp4": None}

    monkeypatch.undo()
    ada.library.videos.retry()
    process_videos(ada)
    assert get_errors(ada) == {"bad.mp4": None, "good.mp4": None}


def test_a_full_disk_leaves_the_video_queued_and_other_users_running(ada, bob, monkeypatch):
    patch_to_raise(monkeypatch, type(ada.library.pictures), "staged", b"bad", OSError(errno.ENOSPC, "full"))
    with pytest.raises(OSError, match="full"):
        process_videos(ada)
    assert get_errors(bob) == {"other.mp4": None}
    monkeypatch.undo()
    process_videos(ada)
    assert get_errors(ada) == {"bad.mp4": None, "good.mp4": None}


def test_an_uploaded_leftover_is_kept_and_excluded(ada):
    name = "export/media/posts/202311/1.mp4"
    album, _ = ada.upload({name: b"not posted"})
    process_videos(ada)
    posts = b'[{"media": [{"uri": "media/posts/202311/2.jpg"}]}]'
    ada.upload({"export/your_instagram_activity/media/posts_1.json": posts}, album)
    process_videos(ada)
    [video] = ada.items(f"/videos?album={album}")
    assert video["barred"]
    assert ada.library.pictures.video(video["id"]).read_bytes() == b"not posted"

    ada(f"PATCH /videos/{video['id']}", hidden=False)
    ada.library.videos.unsettle(album)
    process_videos(ada)
    assert not ada(f"GET /videos/{video['id']}")["barred"]


def test_a_video_hidden_in_icloud_is_barred_once_its_csv_arrives(ada):
    process_videos(ada)
    ada.upload({"Photo Details.csv": icloud_details({"bad.mp4": "hidden", "good.mp4": ""})}, album=1)
    process_videos(ada)
    states = {video["name"]: (video["barred"], video["taken_at"][:10]) for video in ada.items("/videos")}
    assert states == {"bad.mp4": (True, "2024-06-01"), "good.mp4": (False, "2024-06-01")}
