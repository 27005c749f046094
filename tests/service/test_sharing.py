import io
import zipfile

import pytest
from PIL import Image
from PIL.ExifTags import IFD


@pytest.fixture
def story(ada, files):
    album, _ = ada.upload({name: files[name] for name in ("astronaut.jpg", "cat.jpg", "rocket.jpg")})
    ada.work()
    ada("PATCH /people/1", name="Eileen")
    return ada.edit(ada("POST /stories", album=album), "PATCH /photos/2", caption="Our cat")


@pytest.fixture
def published(ada, story):
    ada.edit(story, "POST /approve")
    return ada("POST /stories/1/link")


@pytest.fixture
def visitor(app):
    return app.test_client()


def test_nothing_leaves_unapproved(ada, story):
    ada("POST /stories/1/link", 409)
    ada("GET /stories/1/download", 409)


def test_a_link_shows_the_story_and_nothing_else(site, visitor, published):
    page = visitor.get(link := published["link"])
    assert "Our cat" in page.text
    assert "18–19 May 2024" in page.text
    private = (
        "Eileen",
        "Canaveral",
        "astronaut",
        "Uploaded",
        "ada<",
        "/api/",
        published["photos"][0]["reason"],
    )
    assert [word for word in private if word in page.text] == []
    assert "Set-Cookie" not in page.headers
    picture = visitor.get(f"{link}/3.jpg")
    assert not Image.open(io.BytesIO(picture.data)).getexif().get_ifd(IFD.GPSInfo)
    assert picture.headers["Cache-Control"] == "no-store"
    assert [visitor.get(path).status_code for path in (f"{link}/0.jpg", f"{link}/4.jpg", link[:-1])] == [
        404
    ] * 3
    assert all(link[3:].encode() not in file.read_bytes() for file in site.home.glob("library.db*"))


def test_the_zip_holds_the_story_without_places_or_file_names(ada, published):
    archive = zipfile.ZipFile(io.BytesIO(ada("GET /stories/1/download")))
    assert archive.namelist() == ["01.jpg", "02.jpg", "03.jpg", "contact-sheet.jpg", "index.html"]
    assert not Image.open(archive.open("01.jpg")).getexif().get_ifd(IFD.GPSInfo)
    assert b"Our cat" in archive.read("index.html")


@pytest.mark.parametrize(
    ("request_", "body"),
    [
        ("PATCH", {"title": "New"}),
        ("PATCH", {"cover": 3}),
        ("PATCH /photos/1", {"alt": "New"}),
        ("PATCH /photos/3", {"position": 1}),
        ("POST /photos/1/remove", {}),
        ("POST /undo", {}),
    ],
)
def test_an_edit_pauses_the_link_until_it_is_approved(ada, visitor, published, request_, body):
    body = {"cover": 1 + published["cover"] % 3} if "cover" in body else body
    edited, link = ada.edit(published, request_, **body), published["link"]
    assert edited["state"] == "draft"
    assert visitor.get(link).status_code == visitor.get(f"{link}/1.jpg").status_code == 404
    assert ada.edit(edited, "POST /approve")["state"] == "published"
    assert visitor.get(link).status_code == 200


def test_a_pin_changes_nothing_that_was_approved(ada, published):
    assert ada.edit(published, "PATCH /photos/1", pinned=True)["state"] == "published"


def test_a_veto_closes_the_link_at_once(ada, visitor, published):
    ada("PATCH /people/1", show="never")
    assert visitor.get(f"{published['link']}/2.jpg").status_code == 404
    assert "needs approving again" in ada("GET /stories/1")["notice"]


def test_a_revoked_link_stays_dead(ada, visitor, published):
    assert ada("DELETE /stories/1/link")["state"] == "approved"
    again = ada("POST /stories/1/link")
    assert [visitor.get(story["link"]).status_code for story in (published, again)] == [404, 200]
    assert ada.edit(ada.edit(again, "POST /reject"), "POST /approve")["link"] is None
    assert visitor.get(again["link"]).status_code == 404
