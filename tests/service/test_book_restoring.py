"""Reverting an edit or an exclusion restores a book, and a missing photo keeps its slot."""

import json

import pytest
from made import THUMBNAIL, face, photo

MINUTES_PER_DAY = 24 * 60


class BookClient:
    """Sends requests about one story's book, each edit with the current revision."""

    def __init__(self, user, story):
        self.user, self.story, self.path = user, story, f"/stories/{story['id']}/book"
        user(f"POST {self.path}", afresh=False)

    def get_book(self):
        return self.user(f"GET {self.path}")

    def edit_book(self, request, status=None, **body):
        method, _, suffix = request.partition(" ")
        return self.user(
            f"{method} {self.path}{suffix}", status, revision=self.get_book()["revision"], **body
        )

    def get_layout(self):
        book = self.get_book()
        return {key: book[key] for key in ("pages", "photos", "cover", "spreads")}

    def get_captions(self):
        """Return the caption of each photo in the book, by photo id in page order."""
        return {
            one["id"]: one["caption"] for spread in self.get_book()["spreads"] for one in spread["photos"]
        }

    def choose_other_layout(self):
        """Change the layout of the first spread that has an alternative."""
        for spread_number, current in enumerate(self.get_book()["spreads"], start=1):
            layouts = self.user.items(f"{self.path}/spreads/{spread_number}/layouts")
            for number, layout in enumerate(layouts, start=1):
                if layout != current:
                    return self.edit_book(f"POST /spreads/{spread_number}/layout", layout=number)
        pytest.fail("No spread has an alternative layout.")

    def set_excluded(self, photo_ids, is_excluded):
        for photo_id in photo_ids:
            self.user(f"PATCH /photos/{photo_id}", hidden=is_excluded)
        self.get_book()

    def set_missing(self, photo_ids, is_missing):
        for photo_id in photo_ids:
            self.user.library.photos.change(photo_id, missing=is_missing)
        self.get_book()


@pytest.fixture
def client(ada):
    """A book of three chapters with twelve shots each. Photo ids 1 to 36 are in time order."""
    people = [["ann"], ["ben"], [], []]
    photos = [
        photo(day * MINUTES_PER_DAY + 9 * index, *people[index % 4], appeal=0.4 + index % 7 / 20)
        for day in range(3)
        for index in range(12)
    ]
    album, _ = ada.stock(photos, thumbnail=THUMBNAIL)
    return BookClient(ada, ada("POST /stories", album=album, length=6))


@pytest.mark.parametrize("photo_count", [15, 36])
def test_leaving_out_chapters_and_reverting_restores_the_book(client, photo_count):
    client.edit_book("POST /extent", photos=photo_count)
    client.choose_other_layout()
    expected = client.get_layout()
    for chapter in (3, 2):
        book = client.edit_book(f"PATCH /chapters/{chapter}", prominence=0)
    assert [chapter["photos"] for chapter in book["chapters"]] == [12, 0, 0]
    assert client.edit_book("PATCH /chapters/3", prominence=1)["photos"] == min(photo_count, 24)
    client.edit_book("PATCH /chapters/2", prominence=1)
    assert client.get_layout() == expected


def test_chapter_can_be_restored_after_an_exclusion_has_reduced_the_chapter_count(client):
    client.edit_book("POST /extent", photos=36)
    expected = client.get_layout()
    client.edit_book("PATCH /chapters/3", prominence=0)
    client.set_excluded(range(1, 15), True)
    assert client.edit_book("PATCH /chapters/3", prominence=1)["photos"] == 22
    client.set_excluded(range(1, 15), False)
    assert client.get_layout() == expected


def test_edits_made_while_a_chapter_is_left_out_are_kept(client):
    client.edit_book("POST /extent", photos=12)
    original = set(client.get_captions())
    client.edit_book("PATCH /chapters/3", prominence=0)
    current = set(client.get_captions())
    added, removed = min(current - original), min(current & original)
    client.edit_book(f"PATCH /photos/{added}", caption="Ours")
    client.edit_book(f"POST /photos/{removed}/remove")
    client.edit_book("PATCH /chapters/3", prominence=1)
    captions = client.get_captions()
    assert (captions[added], removed in captions, len(captions)) == ("Ours", False, 11)
    assert set(captions) - original == {added}


def test_reverting_the_characters_the_length_or_the_paper_restores_the_book(client):
    book = client.edit_book("POST /extent", photos=12)
    client.choose_other_layout()
    expected = client.get_layout()
    characters = [person["id"] for person in book["characters"] if person["main"]]
    for request, changed, reverted in (
        ("POST /priorities", {"characters": characters[:1]}, {"characters": characters}),
        ("POST /extent", {"photos": 3}, {"photos": 12, "pages": book["pages"]}),
        ("PATCH", {"size": "a4"}, {"size": book["size"]}),
    ):
        client.edit_book(request, **changed)
        assert client.get_layout() != expected
        client.edit_book(request, **reverted)
        assert client.get_layout() == expected


def test_lifting_an_exclusion_restores_the_extent_the_cover_and_the_layout(client):
    client.edit_book("POST /extent", photos=36, pages=20)
    client.edit_book("POST /cover", photo=2)
    client.choose_other_layout()
    expected = client.get_layout()
    client.set_excluded(range(1, 25), True)
    book = client.edit_book("PATCH", dark=False)
    assert (book["photos"], book["pages"], book["cover"]["photo"] > 24) == (12, 13, True)
    client.set_excluded(range(1, 25), False)
    assert client.get_layout() == expected


def test_exclusions_can_be_lifted_in_any_order(client):
    client.edit_book("POST /extent", photos=4)
    expected, photo_ids = client.get_layout(), list(client.get_captions())
    for is_excluded in (True, False):
        for photo_id in photo_ids:
            client.set_excluded([photo_id], is_excluded)
    assert client.get_layout() == expected


def test_excluded_photo_returns_after_the_priorities_have_changed(client):
    client.edit_book("POST /extent", photos=36)
    client.edit_book("PATCH /photos/5", caption="Ours")
    client.set_excluded([5, 30], True)
    client.edit_book("PATCH /chapters/3", prominence=0)
    client.set_excluded([5, 30], False)
    captions = client.get_captions()
    assert (sorted(captions), captions[5]) == (list(range(1, 25)), "Ours")


def test_photo_that_may_show_an_excluded_person_is_used_only_if_the_user_chooses_it(ada):
    photos = [photo(0, "ex", appeal=0.1), photo(30, face("unknown", frontal=0.2), appeal=0.1)]
    photos += [photo(60 * hour, "ann", appeal=0.9) for hour in range(1, 7)]
    album, [excluded, uncertain, *_] = ada.stock(photos, thumbnail=THUMBNAIL)
    story = ada("POST /stories", album=album, length=2)
    client, person_path = (
        BookClient(ada, story),
        f"/people/{ada(f'GET /photos/{excluded}')['faces'][0]['person']}",
    )
    client.edit_book("POST /extent", photos=8)
    expected = client.get_layout()
    ada(f"PATCH {person_path}", show="never")
    assert sorted(client.get_captions()) == [3, 4, 5, 6, 7, 8]
    ada(f"POST /stories/{story['id']}/slideshow", seconds=60)
    assert json.loads(ada.library.renders.latest(story["id"], "film")["photos"]) == [3, 4, 5, 6, 7, 8]
    ada(f"PATCH {person_path}", show="usual")
    assert client.get_layout() == expected

    ada(f"PATCH {person_path}", show="never")
    client.edit_book("POST /photos/3/swap", replacement=uncertain)
    assert uncertain in client.get_captions()


def test_missing_photo_keeps_its_slot_and_blocks_the_pdf(client, ada):
    client.edit_book("POST /extent", photos=12)
    story_photos = {one["id"] for one in client.story["photos"]}
    photo_ids = [min(story_photos), min(client.get_captions().keys() - story_photos)]
    client.edit_book(f"PATCH /photos/{photo_ids[1]}", caption="Ours")
    expected, unused = client.get_layout(), set(range(1, 37)) - client.get_captions().keys()
    client.set_missing([*photo_ids, min(unused)], True)

    assert (client.get_layout(), client.get_book()["missing_photos"]) == (expected, sorted(photo_ids))
    assert ">Missing</text>" in ada.client.get(client.path).text
    assert "2 missing photos" in ada(f"POST {client.path}/pdf", 409)["message"]
    client.edit_book(f"POST /photos/{photo_ids[0]}/swap", 422, replacement=min(unused))
    client.edit_book("POST /extent", photos=36)
    assert min(unused) not in client.get_captions()
    client.edit_book("POST /extent", photos=12, pages=expected["pages"])

    client.set_missing([*photo_ids, min(unused)], False)
    assert (client.get_layout(), client.get_book()["missing_photos"]) == (expected, [])
    assert ada(f"POST {client.path}/pdf")["pdf"]["state"] == "working"


def test_film_omits_a_missing_photo_and_is_outdated_when_it_returns(client, ada):
    path, photo_id = f"/stories/{client.story['id']}/slideshow", client.story["photos"][1]["id"]
    ada(f"POST {path}", shape="wide")
    client.set_missing([photo_id], True)
    assert ada(f"GET {path}")["state"] == "outdated"
    assert ada(f"POST {path}", shape="wide")["state"] == "working"
    assert photo_id not in json.loads(ada.library.renders.latest(client.story["id"], "film")["photos"])
    assert "leaves out what is missing" in ada.client.get(path).text
    client.set_missing([photo_id], False)
    assert ada(f"GET {path}")["state"] == "outdated"


def test_deleting_a_story_erases_the_captions_of_its_book_and_film(client, ada):
    story = ada.edit(client.story, f"PATCH /photos/{client.story['photos'][0]['id']}", caption="Unmistakable")
    client.edit_book(f"PATCH /photos/{story['photos'][0]['id']}", caption="Unmistakable too")
    ada(f"POST {client.path}/pdf")
    ada(f"POST /stories/{story['id']}/slideshow", shape="wide")
    ada.library.pictures.make_folders()
    for kind in ("pdf", "film"):
        render = ada.library.renders.latest(story["id"], kind)
        assert "Unmistakable" in render["plan"]
        ada.library.pictures.rendered(render["id"]).write_text(render["plan"])
        ada.library.renders.change(render["id"], state="done")
    ada(f"DELETE /stories/{story['id']}")
    files = [file for file in ada.library.site.home.rglob("*") if file.is_file()]
    assert [file.name for file in files if b"unmistakable" in file.read_bytes().lower()] == []
