"""What the user hid, archived or deleted in Apple Photos, iCloud or Google Photos, in a library."""

import pytest
from exports import icloud_details, takeout_sidecar
from made import file_bytes, photo, written, zipped
from skimage import data
from standins.dav import PASSWORD
from upgrades import rerun_clip_faces_migration

from photoplay.connectors.photos_library import EXPORT_ADVICE

PHOTOS = "iCloud Photos Part 1 of 1/Photos"
YEAR = "Takeout/Google Photos/Photos from 2024"
BUNDLE = "Photos Library.photoslibrary"
DETAILS = {f"{PHOTOS}/Photo Details.csv": icloud_details({"hidden.jpg": "hidden", "plain.jpg": "favorite"})}
SIDECARS = {f"{YEAR}/archived.jpg.json": takeout_sidecar("archived.jpg", archived=True)}
IMAGES = {
    f"{PHOTOS}/plain.jpg": file_bytes(data.coffee()),
    f"{PHOTOS}/hidden.jpg": file_bytes(data.chelsea()),
    "iCloud Photos Part 1 of 1/Recently Deleted/deleted.jpg": file_bytes(data.rocket()),
    f"{YEAR}/archived.jpg": file_bytes(data.astronaut()),
}
EXPORTS = DETAILS | SIDECARS | IMAGES
BUNDLE_FILES = {f"{BUNDLE}/originals/A/a.jpeg": file_bytes(data.camera())}


def get_picks(user, album):
    """Return the file names in a new story of `album`."""
    user.work()
    story = user("POST /stories", album=album)
    user(f"DELETE /stories/{story['id']}")
    return sorted(user(f"GET /photos/{pick['id']}")["name"] for pick in story["photos"])


def watch_directory(user, directory):
    user("POST /allowed-folders", path=str(directory), user=1)
    return user("POST /albums", folder=str(directory))["id"]


@pytest.mark.parametrize(
    "uploads",
    [
        [DETAILS | SIDECARS, IMAGES],
        [IMAGES, DETAILS | SIDECARS],
        [{"1.zip": zipped(IMAGES)}, {"2.zip": zipped(DETAILS | SIDECARS)}],
    ],
    ids=["sidecars first", "images first", "zips"],
)
def test_uploads_in_any_order_are_kept_and_not_picked(ada, uploads):
    album = None
    for files in uploads:
        album, _ = ada.upload(files, album)
        ada.work()
    assert get_picks(ada, album) == ["plain.jpg"]
    photos = {row["name"]: row for row in ada.items("/photos")}
    assert (photos["plain.jpg"]["rating"], photos["plain.jpg"]["taken_at"][:10]) == (5, "2024-06-01")
    assert {ada.library.pictures.original(row["id"]).read_bytes() for row in photos.values()} == {
        *IMAGES.values()
    }


def test_a_copy_in_another_album_is_not_picked(ada):
    ada.upload(EXPORTS)
    small_copy = file_bytes(data.chelsea()[::2, ::2])
    album, _ = ada.upload({"small.jpg": small_copy, "other.jpg": file_bytes(data.coffee()[::-1])})
    assert get_picks(ada, album) == ["other.jpg"]


def test_an_uploaded_photos_library_is_refused_with_advice(ada):
    _, receipt = ada.upload(BUNDLE_FILES | {"Pictures.zip": zipped(BUNDLE_FILES)})
    assert (receipt["added"], [entry["reason"] for entry in receipt["refused"]]) == (0, [EXPORT_ADVICE] * 2)


def test_a_watched_directory(ada, tmp_path):
    album = watch_directory(ada, written(tmp_path / "roll", EXPORTS | BUNDLE_FILES))
    assert get_picks(ada, album) == ["plain.jpg"]
    assert EXPORT_ADVICE in ada(f"GET /albums/{album}")["problem"]


def test_a_webdav_server(ada, dav, tmp_path):
    written(tmp_path / "dav", EXPORTS | BUNDLE_FILES)
    ada.link("webdav", dav, name="ada", password=PASSWORD)
    ada.work()
    [album] = [album for album in ada.items("/albums") if album["photos"]]
    assert get_picks(ada, album["id"]) == ["plain.jpg"]
    assert EXPORT_ADVICE in album["problem"]


def test_the_upgrade_reads_unchanged_sidecars_again(ada, tmp_path):
    album = watch_directory(ada, written(tmp_path / "roll", EXPORTS))
    ada.work()
    # As release 0.4 stored it: without the archived flag.
    ada.library.site._database.execute(
        """update notes set content = json_remove(content, '$.metadata.rating', '$.metadata.is_excluded')
        where kind = 'takeout'"""
    )
    ada.library.notes.unmatch(album)
    assert get_picks(ada, album) == ["archived.jpg", "plain.jpg"]
    rerun_clip_faces_migration(ada.library.site)
    assert get_picks(ada, album) == ["plain.jpg"]


def test_the_upgrade_rejects_uploads_from_a_photos_library_unless_approved(ada):
    story, [approved_id] = ada.draft([photo(0, name=f"{BUNDLE}/originals/a.jpeg")])
    ada.edit(story, "POST /approve")
    _, [bundle_id, other_id] = ada.stock([photo(9, name=f"{BUNDLE}/originals/b.jpeg"), photo(99)])
    rerun_clip_faces_migration(ada.library.site)
    ada.work()
    barred = {row["id"]: row["barred"] for row in ada.items("/photos")}
    assert barred == {approved_id: False, bundle_id: True, other_id: False}
    assert ada(f"GET /stories/{story['id']}")["state"] == "approved"


def test_a_second_csv_of_the_same_name_lifts_nothing(ada):
    images = {name.rpartition("/")[2]: content for name, content in IMAGES.items() if PHOTOS in name}
    album, _ = ada.upload(images | {"Photo Details.csv": icloud_details({"hidden.jpg": "hidden"})})
    ada.upload({"Photo Details.csv": icloud_details({"plain.jpg": ""})}, album)
    assert get_picks(ada, album) == ["plain.jpg"]
