import shutil
from threading import Event

import pytest
from made import photo, zipped

from photoplay.service.background import Background
from photoplay.service.library.analysing import Feed
from photoplay.service.settings import Settings


def names(user):
    return sorted(photo["name"] for photo in user.items("/photos"))


def stored(site):
    return sorted(file.name for file in site.home.glob("users/**/*") if file.is_file())


@pytest.fixture
def folder(ada, staged, tmp_path):
    folder = tmp_path / "allowed/roll"
    folder.mkdir(parents=True)
    for name in ("cat.jpg", "rocket.jpg"):
        shutil.copy(staged / name, folder)
    ada("POST /allowed-folders", path=str(folder.parent), user=1)
    ada("POST /albums", folder=str(folder))
    ada.work()
    return folder


def test_uploads_are_analysed_and_bad_files_are_named(ada, files):
    inner = {f"../../{name}": content for name, content in files.items()} | {"__MACOSX/._a.jpg": b"x"}
    bad = {
        "notes.txt": b"x",
        "cut.zip": zipped(files)[:-99],
        "a.xmp": b"x",
        "cut.jpg": files["cat.jpg"][:9000],
    }
    album, receipt = ada.upload({"trip.ZIP": zipped(inner), "again.jpg": files["cat.jpg"]} | bad)
    assert (receipt["added"], receipt["already_there"]) == (len(files) + 1, 1)
    assert [refusal["name"] for refusal in receipt["refused"]] == ["notes.txt", "cut.zip", "a.xmp"]
    assert ada("GET /progress")["waiting"] == len(files) + 1

    ada.work()
    assert ada("GET /progress") == {"photos": len(files) + 1, "waiting": 0, "grouping": False}
    [failed] = ada.items("/photos?failed=true")
    assert (failed["name"], failed["error"][:7]) == ("cut.jpg", "damaged")
    picks = [ada(f"GET /photos/{pick['id']}") for pick in ada("POST /stories", album=album)["photos"]]
    assert [pick["name"][:-4] for pick in picks] == [
        "coffee",
        "cat",
        "motorcycle",
        "astronaut",
        "photographer",
        "rocket",
    ]
    assert ada(f"GET /photos/{picks[1]['id']}/original") == files["cat.jpg"]


def test_limits_refuse_clearly_and_keep_what_arrived(ada, files, monkeypatch):
    monkeypatch.setattr("photoplay.connectors.archives.ALWAYS_FITS", 1000)
    album, receipt = ada.upload({"cat.jpg": files["cat.jpg"], "big.zip": zipped({"a.jpg": bytes(10**7)})})
    assert "100 times its size" in receipt["refused"][0]["reason"]
    monkeypatch.setattr("photoplay.service.library.uploads.KEEP_FREE", 2**60)
    assert "disk is full" in ada.upload({"a.jpg": files["rocket.jpg"]}, album, 507)[1]["message"]
    assert names(ada) == ["cat.jpg"]


def test_a_large_import_does_not_starve_a_small_one(site, ada, bob):
    ada.upload({f"{n}.jpg": b"%d" % n for n in range(40)})
    bob.upload({"one.jpg": b"one"})
    assert [job.tag[0] for job in Feed(site, Event())].index(2) < 10


def test_a_photo_goes_with_its_last_album_and_leaves_no_trace(site, ada, files):
    first, _ = ada.upload({name: files[name] for name in ("astronaut.jpg", "cat.jpg")})
    second, _ = ada.upload({"cat.jpg": files["cat.jpg"]})
    ada.work()
    [person] = ada.items("/people")
    traces = [ada("GET /photos/1/thumbnail")[-300:], ada(f"GET /faces/{person['portrait']}/portrait")[-300:]]
    assert ada("GET /photos/1/preview")[:2] == b"\xff\xd8"

    def found():
        content = b"".join(file.read_bytes() for file in site.home.glob("library.db*"))
        return [trace[:100] in content or trace[-100:] in content for trace in traces]

    assert (found(), stored(site)) == ([True, True], ["1", "1.jpg", "2"])
    ada(f"DELETE /albums/{first}")
    assert (found(), stored(site), names(ada), ada.items("/people")) == (
        [False, False],
        ["2"],
        ["cat.jpg"],
        [],
    )
    ada("DELETE /photos/2")
    assert (stored(site), ada(f"GET /albums/{second}")["photos"]) == ([], 0)


def test_a_watched_folder_is_followed(ada, folder, staged):
    (folder / "day 2").mkdir()
    (folder / "cat.jpg").rename(folder / "day 2/cat.jpg")
    (folder / "rocket.jpg").unlink()
    shutil.copy(staged / "coffee.jpg", folder / "caf\udce9.jpg")
    ada.work()
    assert names(ada) == ["caf\ufffd.jpg", "cat.jpg"]
    assert ada("GET /photos/1/original") == (staged / "cat.jpg").read_bytes()


@pytest.mark.parametrize("leaves_mount_point", [True, False])
def test_an_unplugged_folder_is_not_a_deletion(ada, folder, leaves_mount_point):
    folder.rename(folder.with_name("away"))
    if leaves_mount_point:
        folder.mkdir()
    ada.work()
    assert names(ada) == ["cat.jpg", "rocket.jpg"]
    assert ada("GET /albums/1")["problem"]
    assert ada("GET /photos/1/preview") == ada("GET /photos/1/thumbnail")


def test_deleting_never_touches_the_folder_and_the_photo_stays_gone(ada, folder):
    ada("DELETE /photos/1")
    (folder / "cat.jpg").rename(folder / "moved.jpg")
    ada.work()
    assert names(ada) == ["rocket.jpg"]
    ada("DELETE /albums/1")
    assert sorted(file.name for file in folder.iterdir()) == ["moved.jpg", "rocket.jpg"]


def test_a_retagged_file_is_still_never_shown(ada, folder):
    ada("PATCH /photos/1", hidden=True)
    (folder / "cat.jpg").write_bytes((folder / "cat.jpg").read_bytes() + b"\0")
    ada.work()
    assert [photo["name"] for photo in ada.items("/photos?hidden=true")] == ["cat.jpg"]


def test_only_allowed_folders_are_read(site, ada, bob, folder, staged):
    (folder / "link.jpg").symlink_to(staged / "coffee.jpg")
    (folder / "out").symlink_to(staged)
    ada.work()
    assert names(ada) == ["cat.jpg", "rocket.jpg"]
    for user, path in [(bob, folder), (ada, folder / "out"), (ada, folder / "../.."), (ada, "/no/such")]:
        user("POST /albums", 403, folder=str(path))
    for path in (site.home, site.home.parent):
        ada("POST /allowed-folders", 422, path=str(path), user=2)
    ada("DELETE /allowed-folders/1")
    shutil.copy(staged / "coffee.jpg", folder)
    assert "missing" in ada("GET /photos/1/original", 422)["message"]
    assert ada("GET /photos/1/preview") == ada("GET /photos/1/thumbnail")
    ada.work()
    assert (names(ada), ada("GET /albums/1")["missing"]) == ([], 2)

    ada("POST /allowed-folders", path=str(folder), user=1)
    ada.work()
    assert names(ada) == ["cat.jpg", "coffee.jpg", "rocket.jpg"]
    assert ada("GET /photos/1/original") == (staged / "cat.jpg").read_bytes()


def test_new_models_analyse_again_and_keep_corrections(site, ada, files, model_files, monkeypatch):
    ada.upload({name: files[name] for name in ("astronaut.jpg", "astronaut-dark.jpg")})
    ada.work()
    [person] = ada.items("/people")
    other = ada(f"POST /people/{person['id']}/split", faces=[person["portrait"]])
    ada(f"PATCH /people/{other['id']}", name="Eileen", show="never")
    (orphan := ada.library.pictures.original(99)).touch()

    monkeypatch.setattr("photoplay.analysis.models.files.FEATURES_VERSION", -1)
    Background(site.home, model_files, Settings()).recover()
    assert (ada("GET /progress")["waiting"], orphan.exists(), len(stored(site))) == (2, False, 2)
    ada.work()
    people = [(person["name"], person["show"], person["photos"]) for person in ada.items("/people")]
    assert people == [("Eileen", "never", 1), ("", "usual", 1)]


def test_new_faces_join_their_person_but_never_undo_a_correction(ada):
    ada.stock([photo(0, "ann", "ben"), photo(1, "ann"), photo(2, "young ann"), photo(3, "twin", "twin")])
    ann, *_ = people = ada.items("/people")
    assert [person["photos"] for person in people] == [2, 1, 1, 1, 1]
    [young] = ada("GET /photos/3")["faces"]
    ada(f"PATCH /people/{young['person']}", name="Ann", show="never")
    merged = ada("POST /people/merge", ids=[ann["id"], young["person"]])
    assert (merged["name"], merged["show"], merged["photos"]) == ("Ann", "never", 3)

    _, ids = ada.stock([photo(9, "ann"), photo(10, "young ann"), photo(11, "ben")])
    assert [ada(f"GET /photos/{id}")["barred"] for id in ids] == [True, True, False]
    assert len(ada.items("/people")) == 4
