"""A photo keeps its id, and all that refers to it, whatever happens to its file."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from threading import Event

import pytest
from filmed import pan, video_bytes
from made import file_bytes, written
from PIL import Image, ImageEnhance
from watched_library import (
    DELETED_IMAGE,
    EXCLUDED_IMAGE,
    IMAGE_COUNT,
    IMAGES,
    UPLOADED_IMAGE,
    WatchedLibrary,
    add_tag,
    encode_image,
)

from photoplay.service.analysing.pool import Workers
from photoplay.service.videos import worker as video_worker
from photoplay.service.videos.tending import tend_videos


@pytest.fixture
def watched(ada, tmp_path):
    return WatchedLibrary(ada, tmp_path / "photos")


def retag_all(directory):
    for file in directory.glob("*.jpg"):
        file.write_bytes(add_tag(file.read_bytes()))


def test_retagged_files_keep_everything(ada, watched):
    assert len(watched.decisions["captions"]) == 6
    retag_all(watched.directories[0])
    watched.scan(1)
    assert len(watched.get_shared_images()) == 6  # while they await analysis
    watched.analyse()
    watched.check_unchanged()
    assert ada(f"GET /photos/{watched.ids[0]}/original") == watched.get_path(0).read_bytes()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "HEIF", "WEBP", "TIFF"])
def test_a_new_date_is_read_in_any_format(ada, staged, tmp_path, kind):
    image, directory = Image.open(staged / "cat.jpg").reduce(2), tmp_path / "photos"
    written(directory, {"a.jpg": file_bytes(image, "2020:01:01 10:00:00", kind)})
    ada("POST /allowed-folders", path=str(directory), user=1)
    ada("POST /albums", folder=str(directory))
    ada.work()
    (directory / "a.jpg").unlink()
    written(directory, {"b.jpg": file_bytes(image, "2021:02:02 11:00:00", kind)})
    ada.work()
    listed = [(photo["id"], photo["name"], photo["taken_at"]) for photo in ada.items("/photos")]
    assert listed == [(1, "b.jpg", "2021-02-02T11:00:00")]


def test_a_slow_restore_keeps_everything(ada, watched, tmp_path):
    backup = shutil.move(watched.directories[0], tmp_path / "backup")
    watched.directories[0].mkdir()
    for file in sorted(backup.iterdir()):
        shutil.copy(file, watched.directories[0])
        watched.settle()
        assert watched.get_decisions() == watched.decisions
    watched.check_unchanged()


def test_a_missing_photo_is_shown_to_nobody_until_it_returns(ada, watched):
    id, content = watched.ids[0], watched.get_path(0).read_bytes()
    watched.get_path(0).unlink()
    watched.settle()
    assert (watched.get_listed_ids("missing=true&album=1"), ada("GET /albums/1")["missing"]) == ([id], 1)
    assert id not in watched.get_listed_ids()
    assert [photo["id"] for photo in ada("GET /search?q=Ann")["items"]] == [watched.ids[1]]
    assert len(watched.get_shared_images()) == 5
    assert "1 file is missing" in ada.client.get("/albums/1").text
    written(watched.directories[1], {"found/again.jpg": add_tag(content)})
    watched.settle()
    watched.check_unchanged()
    assert (ada(f"GET /photos/{id}")["name"], ada("GET /albums/1")["missing"]) == ("again.jpg", 0)


def test_only_the_user_deletes_missing_photos(ada, watched):
    watched.get_path(0).unlink()
    watched.settle()
    ada("DELETE /albums/1/missing")
    ada(f"GET /photos/{watched.ids.pop(0)}", 404)
    assert watched.get_listed_ids() == sorted(watched.ids.values())


@pytest.mark.parametrize("is_retagged", [False, True])
@pytest.mark.parametrize("scan_order", [(1, 2), (2, 1)])
@pytest.mark.parametrize("moved_count", [7, 9])  # the second leaves the directory empty
def test_a_move_between_albums_keeps_everything(watched, scan_order, is_retagged, moved_count):
    for index in range(moved_count):
        shutil.move(watched.get_path(index), watched.directories[1])
    if is_retagged:
        retag_all(watched.directories[1])
    for album in scan_order:
        watched.scan(album)
        watched.analyse()
    watched.check_unchanged()


def test_a_move_out_of_an_excluded_album_lifts_nothing(ada, watched):
    ada("PATCH /albums/1", hidden=True)
    shutil.move(watched.get_path(0), watched.directories[1])
    watched.settle()
    assert [photo["barred"] for photo in ada.items("/photos?album=2")] == [True]
    ada("PATCH /albums/1", hidden=False)
    assert [photo["barred"] for photo in ada.items("/photos?album=2")] == [False]


@pytest.mark.parametrize("is_retagged", [False, True])
def test_renumbered_files_keep_everything(ada, watched, is_retagged):
    for index in reversed(range(IMAGE_COUNT - 1)):
        watched.get_path(index).rename(watched.get_path(index + 1))
    if is_retagged:
        retag_all(watched.directories[0])
    watched.settle()
    watched.check_unchanged()
    assert ada(f"GET /photos/{watched.ids[0]}")["name"] == "1.jpg"


@pytest.mark.parametrize("index", [0, EXCLUDED_IMAGE, DELETED_IMAGE])
def test_a_half_written_file_keeps_everything(watched, index):
    content = add_tag(watched.get_path(index).read_bytes())
    for length in (0, len(content) // 2, len(content)):
        watched.get_path(index).write_bytes(content[:length])
        watched.settle()
    watched.check_unchanged()


@pytest.mark.parametrize("options", [{"quality": 70}, {"orientation": 6}])
def test_a_file_that_is_rotated_or_encoded_again_keeps_everything(ada, watched, options):
    ada(f"GET /photos/{watched.ids[7]}/preview")
    watched.get_path(7).write_bytes(encode_image(7, **options))
    watched.settle()
    watched.check_unchanged()
    upright_count = sum(image.height > image.width for image in watched.get_shared_images())
    assert upright_count == ("orientation" in options)


def test_an_edit_is_not_published_under_the_old_approval(watched):
    watched.get_path(7).write_bytes(file_bytes(ImageEnhance.Contrast(IMAGES[7]).enhance(0.5)))
    watched.settle()
    assert watched.get_listed_ids("missing=true") == [watched.ids[7]]
    assert len(watched.get_shared_images()) == 5


def test_an_edit_inherits_an_exclusion(watched):
    watched.get_path(EXCLUDED_IMAGE).write_bytes(file_bytes(IMAGES[EXCLUDED_IMAGE].crop((9, 9, 99, 99))))
    watched.settle()
    [edit] = watched.get_listed_ids("hidden=true")
    assert edit not in watched.ids.values()


def archive_in_sidecar(watched, index):
    sidecar = watched.get_path(index).with_suffix(".jpg.json")
    content = {"title": f"{index}.jpg", "photoTakenTime": {"timestamp": "1716022800"}, "archived": True}
    sidecar.write_text(json.dumps(content))
    watched.settle()
    return sidecar


@pytest.mark.parametrize("accident", ["rename", "delete sidecar", "truncate sidecar"])
def test_an_accident_does_not_lift_the_exclusion_in_a_sidecar(ada, watched, accident):
    sidecar = archive_in_sidecar(watched, 7)
    if accident == "rename":
        watched.get_path(7).rename(watched.get_path(77))
    elif accident == "delete sidecar":
        sidecar.unlink()
    else:
        sidecar.write_text(sidecar.read_text()[:20])
    for _ in range(2):
        watched.settle()
        assert ada(f"GET /photos/{watched.ids[7]}")["barred"]


def test_a_sidecar_that_moves_with_its_file_can_still_lift_its_exclusion(ada, watched):
    sidecar = archive_in_sidecar(watched, 7)
    for file in (sidecar, watched.get_path(7)):
        shutil.move(file, watched.directories[1])
    watched.settle()
    watched.settle()
    sidecar = watched.directories[1] / sidecar.name
    sidecar.write_text(sidecar.read_text().replace("true", "false"))
    watched.settle()
    assert not ada(f"GET /photos/{watched.ids[7]}")["barred"]


def test_a_new_image_at_the_path_of_a_deleted_one_is_imported(watched):
    watched.get_path(DELETED_IMAGE).write_bytes(encode_image(IMAGE_COUNT))
    watched.settle()
    assert len(watched.get_listed_ids()) == len(watched.ids) + 1


def test_an_exclusion_outlives_deletion_and_retagging(ada, watched):
    ada("DELETE /albums/1")
    retag_all(watched.directories[0])
    album = ada("POST /albums", folder=str(watched.directories[0]))["id"]
    watched.scan(album)
    watched.analyse()
    barred = [
        photo["name"] for photo in ada.items(f"/photos?album={album}&oldest_first=true") if photo["barred"]
    ]
    assert barred == ["2.jpg", "3.jpg", f"{EXCLUDED_IMAGE}.jpg"]


def test_deleting_an_excluded_photo_leaves_its_duplicate_excluded(ada, staged):
    content = (staged / "cat.jpg").read_bytes()
    first_album, _ = ada.upload({"cat.jpg": content, "rocket.jpg": (staged / "rocket.jpg").read_bytes()})
    duplicate = file_bytes(Image.open(staged / "cat.jpg"), quality=70)
    ada.upload({"sent.jpg": duplicate, "coffee.jpg": (staged / "coffee.jpg").read_bytes()})
    ada.work()
    ada("PATCH /photos/1", hidden=True)
    ada(f"DELETE /albums/{first_album}")
    assert {photo["name"]: photo["hidden"] for photo in ada.items("/photos")} == {
        "sent.jpg": True,
        "coffee.jpg": False,
    }


def test_a_revocation_survives_the_loss_of_the_wal(ada, site, watched, tmp_path):
    site.erase_deleted()  # which moves the share link into the database file
    ada("DELETE /stories/1/link")
    subprocess.run(
        ["cp", site.home / "library.db", tmp_path], check=True
    )  # closing it here would drop its locks
    with closing(sqlite3.connect(tmp_path / "library.db")) as copy:
        assert copy.execute("select link_hash from stories").fetchall() == [(None,)]


def test_two_stories_survive_the_deletion_of_one_of_two_tagged_copies(ada, watched):
    written(watched.directories[1], {"copy.jpg": (content := add_tag(encode_image(7)))})
    watched.settle()
    [copy] = ada("POST /stories", album=2)["photos"]
    watched.get_path(7).unlink()
    watched.settle()
    assert (watched.get_decisions(), len(watched.get_shared_images())) == (watched.decisions, 6)
    assert {ada(f"GET /photos/{id}/original") for id in (copy["id"], watched.ids[7])} == {content}


def test_an_album_follows_its_directory(ada, bob, watched, tmp_path):
    new_path = watched.directories[0].rename(watched.directories[0].with_name("renamed"))
    watched.settle()
    ada("PATCH /albums/1", 403, folder=str(tmp_path))
    ada("PATCH /albums/1", 422, folder=str(new_path / "absent"))
    ada(f"PATCH /albums/{watched.upload_album}", 422, folder=str(new_path))
    bob("PATCH /albums/1", 404, folder=str(new_path))
    assert ada("PATCH /albums/1", folder=str(new_path))["folder"] == str(new_path)
    watched.settle()
    watched.check_unchanged()
    assert (ada("GET /albums/1")["problem"], ada(f"GET /photos/{watched.ids[0]}/original")) == (
        None,
        encode_image(0),
    )


@pytest.mark.parametrize("album_index", [0, 1])  # in the second, it holds the only photo
def test_files_deleted_from_a_subdirectory_that_is_left_empty_leave(watched, album_index):
    (subdirectory := watched.directories[album_index] / "day").mkdir()
    shutil.move(watched.get_path(7), subdirectory)
    watched.settle()
    (subdirectory / "7.jpg").unlink()
    watched.settle()
    assert watched.get_listed_ids("missing=true") == [watched.ids[7]]


@pytest.mark.parametrize("is_retagged", [False, True])
def test_an_upload_into_a_watched_album_is_stored(ada, watched, is_retagged):
    content = add_tag(encode_image(7)) if is_retagged else encode_image(7)
    ada.upload({"7.jpg": content}, 1)
    watched.settle()
    watched.get_path(7).unlink()
    watched.settle()
    watched.check_unchanged()
    assert ada(f"GET /photos/{watched.ids[7]}/original") == content


@pytest.mark.parametrize("damage", [None, b"damaged"])
def test_an_upload_repairs_its_original(ada, watched, damage):
    id = watched.ids[UPLOADED_IMAGE]
    (original := ada.library.pictures.original(id)).unlink()
    if damage:
        original.write_bytes(damage)
    ada(f"GET /photos/{id}/original", 422)
    ada.upload({"any.jpg": encode_image(UPLOADED_IMAGE)}, watched.upload_album)
    assert ada(f"GET /photos/{id}/original") == encode_image(UPLOADED_IMAGE)


def test_a_retagged_video_keeps_its_clip_approved_and_a_deleted_one_stays_deleted(ada, site, watched):
    def write_videos(title):
        videos = {
            f"{title} {n}.mp4": video_bytes(pan(n, size=(160, 96)), tags={"title": title}) for n in (1, 2)
        }
        written(watched.directories[0], videos)
        watched.settle()
        tend_videos(site, workers, ada.models, Event())

    with closing(Workers(video_worker.analyse_for_library, ada.models, 1)) as workers:
        write_videos("old")
        ada("DELETE /videos/2")
        ada.edit(ada.edit(ada("GET /stories/1"), "POST /clips", video=1), "POST /approve")
        for file in watched.directories[0].glob("*.mp4"):
            file.unlink()
        watched.settle()
        assert (ada.items("/videos"), ada("GET /stories/1")["state"]) == ([], "published")
        write_videos("new")
    assert [(video["id"], video["name"]) for video in ada.items("/videos")] == [(1, "new 1.mp4")]
    story = ada("GET /stories/1")
    assert (story["state"], [clip["id"] for clip in story["clips"]]) == ("published", [1])
