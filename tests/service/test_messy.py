"""A messy folder tells the same story as a clean one, whichever way it arrives."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from exports import CAPTION, facebook, in_parts, instagram, takeout, xmp
from made import face, file_bytes, photo, written, zipped
from messy import CAMERA, WRONG_BY, clean, messy, outing
from skimage import data
from standins.dav import PASSWORD
from standins.immich import KEY

from photoplay.connectors.file_kinds import is_clutter

LENGTH = 6


@pytest.fixture(scope="module")
def mess():
    return messy(outing())


@pytest.fixture(scope="module")
def expected(run, tmp_path_factory):
    story = run("story", written(tmp_path_factory.mktemp("clean"), clean(outing())), "-n", LENGTH, "--json")
    assert [camera["shift"] for camera in story["cameras"]] == [0, 0, 0]
    return [(Path(pick["path"]).stem, pick["taken_at"][:13]) for pick in story["photos"]]


def told(user, story):
    return [(Path(user(f"GET /photos/{p['id']}")["name"]).stem, p["taken_at"][:13]) for p in story["photos"]]


def watch(user, folder):
    user("POST /allowed-folders", path=str(folder), user=1)
    return user("POST /albums", folder=str(folder))["id"]


def test_through_the_command_line(run, mess, expected, tmp_path):
    story = run("story", written(tmp_path, mess), "-n", LENGTH, "--json")
    assert [(Path(pick["path"]).stem, pick["taken_at"][:13]) for pick in story["photos"]] == expected
    assert [entry["reason"] for entry in story["skipped"]] == ["a screenshot"]


@pytest.mark.parametrize(
    "way", ["zip", "camera first", "camera last", "watched", "webdav", "nextcloud", "immich"]
)
def test_through_the_service(ada, mess, expected, tmp_path, request, way):
    if way == "zip":
        ada.upload({"trip.zip": zipped(mess)})
    elif way.startswith("camera"):
        album = None
        for from_camera in (way == "camera first", way == "camera last"):
            album, _ = ada.upload({n: c for n, c in mess.items() if ("DCIM" in n) == from_camera}, album)
            ada.work()
    elif way == "watched":
        watch(ada, written(tmp_path / "roll", {"trip.zip": zipped(mess)}))
    elif way == "immich":
        (server := request.getfixturevalue("immich")).put(
            {Path(n).name: c for n, c in mess.items() if not is_clutter(n)}
        )
        ada.link("immich", server, password=KEY)
    else:
        (server := request.getfixturevalue("dav" if way == "webdav" else way)).put(mess)
        ada.link(way, server, name="ada", password=PASSWORD) if way == "webdav" else ada.link_nextcloud(
            server
        )
    ada.work()
    [event] = ada.items("/events")
    for source in ({"album": 1}, {"event": event["id"]}):
        story = ada("POST /stories", length=LENGTH, **source)
        assert told(ada, story) == expected
    shifts = {camera["camera"]: camera["shift"] for camera in story["cameras"] if camera["shift"]}
    assert shifts == {CAMERA: pytest.approx(-WRONG_BY.total_seconds(), abs=45)}


def test_the_user_sets_a_clock_in_the_editor(ada, mess):
    album, _ = ada.upload(mess)
    ada.work()
    story = ada("POST /stories", album=album)
    temple = next(
        p["id"] for p, (name, _) in zip(story["photos"], told(ada, story), strict=True) if name == "temple"
    )
    story = ada.edit(story, f"PATCH /photos/{temple}", caption="Mine")
    for camera, shift in ((CAMERA, "soon"), ("Nikon", "0")):
        ada.edit(story, "POST /clocks", 422, camera=camera, shift=shift)
    story = ada.edit(story, "POST /clocks", camera=CAMERA, shift="+1d")
    ada.work()
    story = ada(f"GET /stories/{story['id']}")
    assert [(c["shift"], c["given"]) for c in story["cameras"]] == [(86400, True), (0, False), (0, False)]
    times = [pick["taken_at"] for pick in story["photos"]]
    assert times == sorted(times)
    assert [pick["taken_at"] for pick in story["photos"] if pick["caption"]] == ["2024-05-19T06:39:00"]


def test_a_corrected_date_does_not_lift_a_hidden_day(ada, mess):
    album, _ = ada.upload(mess)
    ada.work()
    story = ada("POST /stories", album=album)
    ada("POST /hidden-periods", first_day="2024-05-18", last_day="2024-05-18")
    ada.library.shifts.create(camera=CAMERA, seconds=86400, first=0, last=2e9, given=True)
    ada.library.roll.mark_unplaced(album)
    ada.work()
    moved = [photo for photo in ada.items("/photos") if photo["shift"]]
    assert {(photo["taken_at"][:10], photo["barred"]) for photo in moved} == {("2024-05-19", True)}
    assert ada(f"GET /stories/{story['id']}")["photos"] == []


def test_a_spare_copy_can_be_chosen_and_hiding_any_copy_hides_the_picture(ada, mess):
    album, _ = ada.upload(mess)
    ada.work()
    ids = {photo["name"]: photo["id"] for photo in ada.items("/photos")}
    story = ada.edit(
        ada("POST /stories", album=album),
        f"POST /photos/{ids['temple.JPG']}/swap",
        replacement=ids["temple.RAW-02.dng"],
    )
    story = ada.edit(story, "POST /regenerate")
    assert [name for name, _ in told(ada, story) if "temple" in name] == ["temple.RAW-02"]
    assert ada(f"GET /photos/{ids['temple.RAW-02.dng']}/preview")[:2] == b"\xff\xd8"
    ada(f"PATCH /photos/{ids['IMG-20240519-WA0004.jpg']}", hidden=True)
    story = ada.edit(ada(f"GET /stories/{story['id']}"), "POST /regenerate")
    assert [name for name, _ in told(ada, story) if "temple" in name or "WA" in name] == []


@pytest.mark.parametrize("way", ["upload", "watched", "webdav"])
def test_a_later_sidecar_takes_a_rejected_photo_out_of_its_draft(ada, files, dav, way):
    pictures = {name: files[name] for name in ("cat.jpg", "rocket.jpg")}
    put = dav.put if way != "upload" else lambda files: ada.upload(files, 1)
    if way == "webdav":
        ada.link("webdav", dav, name="ada", password=PASSWORD)
    else:
        ada("POST /albums", name="Mine") if way == "upload" else watch(ada, dav.folder)
    put(pictures)
    ada.work()
    assert len((story := ada("POST /stories", album=1))["photos"]) == 2
    put({"cat.XMP": xmp(Rating=-1)})
    ada.work(impatient=True)
    assert [name for name, _ in told(ada, ada(f"GET /stories/{story['id']}"))] == ["rocket"]
    if way != "upload":
        (dav.folder / "cat.XMP").unlink()
        ada.work(impatient=True)
        assert [photo["rating"] for photo in ada.items("/photos")] == [None, None]


@pytest.mark.parametrize(
    ("rejected", "stays"), [("WhatsApp/IMG-20240519-WA0004", True), ("DCIM/100CANON/temple.RAW-02", False)]
)
def test_rejecting_a_raw_file_rejects_its_picture_but_a_spare_copy_does_not(ada, mess, rejected, stays):
    album, _ = ada.upload(mess)
    ada.work()
    story = ada("POST /stories", album=album)
    ada.upload({f"{rejected}.xmp": xmp(Rating=-1)}, album)
    ada.work()
    assert ("temple" in dict(told(ada, story := ada(f"GET /stories/{story['id']}")))) == stays
    assert ("temple" in dict(told(ada, ada.edit(story, "POST /regenerate")))) == stays


def test_the_order_of_arrival_changes_no_pick(ada, bob):
    """The faces run from one look to another, so those that come first are grouped with each other."""
    first, last, random = face("first").encoding, face("last").encoding, np.random.default_rng(0)
    encodings = [
        np.float16(np.cos(angle) * first + np.sin(angle) * last) for angle in random.uniform(0, 1.5, 30)
    ]
    photos = [
        photo(9 * n, replace(face(""), encoding=one), name=f"{n}.jpg") for n, one in enumerate(encodings)
    ]
    people, stories = [], []
    for user, batches in ((ada, [photos]), (bob, [[one] for one in reversed(photos)])):
        for batch in batches:
            user.stock(batch)
        people.append([person["photos"] for person in user.items("/people")])
        stories.append(told(user, user.draft(photos, length=8)[0]))
    assert people[0] != people[1]
    assert stories[0] == stories[1]


def test_marks_at_immich_and_inside_a_nextcloud_file_are_read(ada, bob, immich, nextcloud):
    rejected = file_bytes(data.coffee(), "2024:05:18 09:00:00", camera=CAMERA, xmp=xmp(Rating=-1))
    nextcloud.put({"a.jpg": rejected})
    ada.link_nextcloud(nextcloud)
    immich.put({"b.jpg": file_bytes(data.rocket(), "2024:05:18 10:00:00", camera=CAMERA)}, isFavorite=True)
    ada.link("immich", immich, password=KEY)
    ada.work()
    assert [(photo["name"], photo["rating"]) for photo in ada.items("/photos")] == [
        ("b.jpg", 5),
        ("a.jpg", -1),
    ]


@pytest.mark.parametrize("way", ["one zip", "parts", "parts, backwards", "unpacked", "watched", "webdav"])
@pytest.mark.parametrize("service", [instagram, facebook, takeout])
def test_an_export_is_context_with_no_flag(ada, site, dav, service, way):
    export = service([file_bytes(data.coffee()), file_bytes(data.rocket())], file_bytes(data.astronaut()))
    if way in ("watched", "webdav"):
        dav.put(export, "export")
        watch(ada, dav.folder) if way == "watched" else ada.link(way, dav, name="ada", password=PASSWORD)
    elif "parts" in way:
        album = None
        for number, part in list(enumerate(in_parts(export)))[:: -1 if "backwards" in way else 1]:
            album, _ = ada.upload({f"export-{number}.zip": zipped(part)}, album)
            ada.work()
    else:
        _, receipt = ada.upload({"export.zip": zipped(export)} if way == "one zip" else export)
        assert (receipt["refused"], receipt["left_out"]) == ([], 0 if service is takeout else 2)
    ada.work()
    assert ada("GET /taste")["context_people_share"] == 0
    shown = [photo for photo in ada.items("/photos") if not photo["hidden"]]
    assert [photo["caption"] for photo in shown] == [CAPTION] * (2 + (service is takeout))
    if service is not takeout and "backwards" in way:  # it was stored before the list of posts came
        [unposted] = ada.items("/photos?hidden=true")
        assert ada(f"GET /photos/{unposted['id']}/original") == file_bytes(data.astronaut())
    elif service is not takeout:
        assert ada.items("/people") == []
        assert len(list(site.home.glob("users/*/originals/*"))) == (0 if way in ("watched", "webdav") else 2)


def test_an_export_unpacked_among_the_users_photos_takes_none_of_them(ada, files, tmp_path):
    own = {"cat.jpg": files["cat.jpg"], "Trip/media/x.jpg": files["motorcycle.jpg"]}
    watch(ada, written(tmp_path / "roll", own))
    ada.work()
    for inside in (".", "instagram"):
        written(tmp_path / "roll" / inside, instagram([files["coffee.jpg"]], files["astronaut.jpg"]))
    ada.work()
    assert sorted(photo["name"] for photo in ada.items("/photos")) == ["0.jpg", "cat.jpg", "x.jpg"]


def test_an_export_deletes_no_upload_of_its_album(ada, files):
    own = {"media/cat.jpg": files["cat.jpg"], "messages/inbox/ann_1/photos/1.jpg": files["rocket.jpg"]}
    own |= {"media/posts/202401/2.jpg": files["motorcycle.jpg"]}
    album, _ = ada.upload(own)
    ada.work()
    stored = {photo["id"]: ada(f"GET /photos/{photo['id']}/original") for photo in ada.items("/photos")}
    assert files["cat.jpg"] in stored.values()
    ada.upload(instagram([files["coffee.jpg"]], files["astronaut.jpg"]), album)
    ada.work()
    assert {id: ada(f"GET /photos/{id}/original") for id in stored} == stored
    [unposted] = ada.items("/photos?hidden=true")
    assert unposted["name"] == "2.jpg"
    ada(f"PATCH /photos/{unposted['id']}", hidden=False)
    ada.upload(instagram([files["coffee.jpg"]], files["astronaut.jpg"]), album)
    ada.work()
    assert ada.items("/photos?hidden=true") == []


def test_an_export_in_html_is_refused_whole(ada, files):
    _, receipt = ada.upload(
        {"me.zip": zipped({"content/posts_1.html": b"", "chats/1.jpg": files["cat.jpg"]})}
    )
    assert (receipt["added"], "choose JSON" in receipt["refused"][0]["reason"]) == (0, True)


def test_an_excluded_period_covers_the_undated_photos_of_its_event(ada):
    days = [photo(day * 40 * 24 * 60 + 2 * n, shot=f"{day} {n}") for day in (0, 1) for n in range(12)]
    _, ids = ada.stock([*days, photo(shot="0 3"), photo(shot="1 3")])
    ada("POST /hidden-periods", first_day="2024-05-18", last_day="2024-05-18")
    assert [ada(f"GET /photos/{id}")["barred"] for id in ids[24:]] == [True, False]
    assert sorted(ada.library.photos.hidden()) == [*ids[:12], ids[24]]


def test_a_video_stays_excluded_when_its_date_leaves_an_excluded_period(ada):
    id = ada.library.videos.create(name="a.mp4", digest="a", taken_at="2024-05-18T09:00:00")
    ada("POST /hidden-periods", first_day="2024-05-18", last_day="2024-05-18")
    ada.library.videos.change(id, taken_at=None)
    assert ada(f"GET /videos/{id}")["barred"]


def test_photos_with_no_time_find_their_event_in_a_camera_roll(ada):
    first = [photo(2 * n, shot=f"first {n}") for n in range(12)]
    second = [photo(40 * 24 * 60 + 2 * n) for n in range(12)]
    others = [photo(shot="first 3"), photo(name="IMG-20240627-WA0001.jpg"), photo()]
    _, ids = ada.stock(first + second + others)
    events = [ada(f"GET /photos/{id}")["event"] for id in (ids[0], ids[12], *ids[24:])]
    assert events[2:] == [*events[:2], None]
    assert [event["title"] for event in ada.items("/events")] == [
        "A Thursday morning in June",
        "A Saturday morning in May",
    ]
