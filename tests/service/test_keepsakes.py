"""Books and films through the API."""

import io
import json
from threading import Event

import av
import pypdfium2
import pytest
from made import THUMBNAIL, file_bytes, photo, tune
from PIL import Image
from skimage import data
from standins.immich import KEY

from photoplay.service.errors import Conflict
from photoplay.service.keepsakes.renders import tend_render

DAY = 24 * 60


class Desk:
    """A story's book, and edits to it."""

    def __init__(self, user, story):
        self.user, self.story, self.path = user, story, f"/stories/{story['id']}/book"
        self.book = user(f"POST {self.path}", afresh=False)

    def __call__(self, request, status=None, **body):
        method, _, ending = request.partition(" ")
        if method != "GET" and ending != "/pdf":
            body["revision"] = self.book["revision"]
        answer = self.user(f"{method} {self.path}{ending}", status, **body)
        if isinstance(answer, dict) and "spreads" in answer:
            self.book = answer
        return answer

    @property
    def photos(self):
        return [one["id"] for spread in self.book["spreads"] for one in spread["photos"]]


@pytest.fixture
def desk(ada):
    people = [["ann"], ["ben"], [], []]
    photos = [
        photo(
            day * DAY + 9 * n + take / 10, *people[n % 4], shot=(day, n), appeal=0.4 + n % 7 / 20 - take / 10
        )
        for day in range(4)
        for n in range(20)
        for take in range(2)
    ]
    album, _ = ada.stock(photos, thumbnail=THUMBNAIL)
    story = ada("POST /stories", album=album, length=8)
    story = ada.edit(story, f"PATCH /photos/{story['photos'][2]['id']}", caption="At the lake")
    return Desk(ada, ada.edit(story, "PATCH", title="Spring"))


@pytest.fixture
def uploaded(ada, files):
    album, _ = ada.upload(files)
    ada.work()
    return ada("POST /stories", album=album, length=4)


def stored_files(user):
    return list(user.library.pictures.rendered(0).parent.iterdir())


def test_a_book_has_the_story_and_more(desk):
    assert (desk.book["pages"], desk.book["title"], desk.book["subtitle"]) == (20, "Spring", "18–21 May 2024")
    assert {one["id"] for one in desk.story["photos"]} < set(desk.photos)
    assert len(set(desk.photos)) == desk.book["photos"] > 30
    assert "At the lake" in [
        line["text"] for s in desk.book["spreads"] for p in s["pages"] for line in p["lines"]
    ]
    assert desk("GET") == desk.user(f"POST {desk.path}", afresh=False)


def test_the_storys_order_and_removals_hold(desk, ada):
    first, *_, removed, last = (one["id"] for one in desk.story["photos"])
    story = ada.edit(desk.story, f"PATCH /photos/{last}", position=1)
    desk = Desk(ada, ada.edit(story, f"POST /photos/{removed}/remove"))
    desk("POST /extent", share=1)
    assert desk.photos[0] == last
    assert first in desk.photos
    assert not {removed, removed + 1} & set(desk.photos)
    assert desk.book["photos"] == 79


def test_the_slider_only_adds_and_takes_away(desk):
    seen = {}
    for count in (30, 12, 55, 31, 12, 1, 80):
        desk("POST /extent", photos=count)
        assert len(desk.photos) == count == desk.book["photos"]
        assert seen.setdefault(count, set(desk.photos)) == set(desk.photos)
    assert seen[1] < seen[12] < seen[30] < seen[31] < seen[55] < seen[80]
    assert sum(len(spread["pages"]) for spread in desk("POST /extent", pages=9)["spreads"]) == 8
    assert "Too few photos for 100 pages" in desk("POST /extent", 422, pages=100)["message"]


def test_priorities(desk, ada):
    ann, ben = (person["id"] for person in desk.book["characters"])
    of_ben = {one["id"] for one in ada.items(f"/photos?person={ben}")}
    desk("POST /extent", photos=16)
    desk("POST /priorities", characters=[ben], character_share=0.75)
    assert len(of_ben.intersection(desk.photos)) == 12
    assert {person["id"]: person["main"] for person in desk.book["characters"]} == {ann: False, ben: True}
    before = desk.book["chapters"][3]["photos"]
    assert desk("PATCH /chapters/4", prominence=4)["chapters"][3]["photos"] > 1.5 * before
    assert desk.story["photos"][2]["id"] in desk.photos  # it has a caption
    desk("PATCH /chapters/9", 404, prominence=2)
    desk("POST /priorities", 422, characters=[999])


def test_edits_change_their_spread_alone_and_last(desk):
    before = desk.book["spreads"]
    layouts = desk("GET /spreads/3/layouts")["items"]
    chosen = next(n for n, layout in enumerate(layouts, start=1) if layout != before[2])
    assert desk("POST /spreads/3/layout", layout=chosen)["spreads"][2] == layouts[chosen - 1]

    old = before[1]["photos"][0]["id"]
    [new] = desk(f"GET /photos/{old}/alternatives")["take"]
    desk(f"PATCH /photos/{old}", caption="Ours")
    boxes = [[place["box"] for place in page["places"]] for page in desk.book["spreads"][1]["pages"]]
    spread = desk(f"POST /photos/{old}/swap", replacement=new)["spreads"][1]
    assert spread["photos"][0] == {"id": new, "caption": "Ours"}
    assert [[place["box"] for place in page["places"]] for page in spread["pages"]] == boxes
    desk("PATCH", title="Summer")
    assert desk("PATCH /chapters/1", heading="Arriving")["spreads"][0]["heading"] == "Arriving"
    assert desk.book["spreads"][2:] == [layouts[chosen - 1], *before[3:]]

    desk("POST /priorities", draw="relevance")
    assert new in desk.photos
    assert old not in desk.photos
    assert desk.user(f"POST {desk.path}", afresh=False)["title"] == "Summer"
    assert desk.user(f"POST {desk.path}", afresh=True)["title"] == "Spring"
    desk("PATCH", 409, title="From a stale page")
    desk("GET")
    assert desk("POST /undo")["title"] == "Summer"


def test_enlarging_removing_and_covers(desk):
    places = [place for page in desk.book["spreads"][1]["pages"] for place in page["places"]]
    smallest = min(places, key=lambda place: place["box"][2] * place["box"][3])["photo"]
    pages = desk(f"POST /photos/{smallest}/enlarge")["spreads"][1]["pages"]
    areas = [
        (place["box"][2] * place["box"][3], place["photo"]) for page in pages for place in page["places"]
    ]
    assert max(area for area, id in areas if id == smallest) == pytest.approx(max(areas)[0], rel=0.002)
    others = set(desk.photos) - {smallest}
    desk(f"POST /photos/{smallest}/remove")
    assert set(desk.photos) == others
    covers = desk("GET /covers")["items"]
    assert len({cover["photo"] for cover in covers}) >= 3
    assert desk("POST /cover", photo=covers[-1]["photo"], style=covers[-1]["style"])["cover"] == covers[-1]
    assert desk("PATCH", size="a4-landscape", dark=True)["width"] == 297


def test_a_veto_reaches_the_book_its_cover_and_its_undo(desk, ada):
    ann = desk.book["characters"][0]["id"]
    of_ann = {one["id"] for one in ada.items(f"/photos?person={ann}")}
    desk("POST /cover", photo=min(of_ann.intersection(desk.photos)))
    ada(f"PATCH /people/{ann}", show="never")
    assert "taken out" in desk("GET")["notice"]
    desk("POST /undo", 409)
    desk(f"POST /photos/{desk.photos[0]}/swap", 422, replacement=min(of_ann))
    desk("POST /extent", share=1)
    assert of_ann.isdisjoint([*desk.photos, desk.book["cover"]["photo"]])


def test_a_photo_that_is_shown_again_returns_with_its_caption(desk, ada):
    desk(f"PATCH /photos/{(id := desk.photos[7])}", caption="Ours")
    before = set(desk.photos)
    ada(f"PATCH /photos/{id}", hidden=True)
    desk("GET")
    assert id not in desk.photos
    ada(f"PATCH /photos/{id}", hidden=False)
    assert {"id": id, "caption": "Ours"} in [
        one for spread in desk("GET")["spreads"] for one in spread["photos"]
    ]
    assert set(desk.photos) == before


def test_an_edited_book_outlasts_the_hiding_of_all_its_photos(desk, ada):
    desk(f"PATCH /photos/{desk.photos[7]}", caption="Ours")
    before, photos = desk("GET")["spreads"], ada.items("/photos?limit=200")
    for one in photos:
        ada(f"PATCH /photos/{one['id']}", hidden=True)
    desk("GET", 422)
    for one in photos:
        ada(f"PATCH /photos/{one['id']}", hidden=False)
    assert desk("GET")["spreads"] == before


def test_a_chapter_that_is_left_out_stays_out(desk):
    desk("PATCH /chapters/4", prominence=0)
    assert [chapter["photos"] for chapter in desk("POST /extent", share=1)["chapters"]] == [20, 20, 20, 0]
    assert desk.book["share"] == 1


def test_the_pdf_is_the_proof(ada, uploaded):
    desk = Desk(ada, uploaded)
    assert desk("PATCH", title="ሰላም")["subtitle"] == "18–19 May 2024"
    assert desk.book["notice"] == desk("POST /pdf", 422)["message"]
    desk("PATCH", title="Été")
    assert desk("POST /pdf")["pdf"]["state"] == "working"
    desk("GET /download", 409)
    ada.work()
    assert desk("GET")["pdf"] == {
        "state": "done",
        "done": desk.book["pages"],
        "total": desk.book["pages"],
        "problem": None,
    }
    pages = [
        desk.book["cover"]["page"],
        *(page for spread in desk.book["spreads"] for page in spread["pages"]),
    ]
    for drawn, page in zip(pypdfium2.PdfDocument(desk("GET /download")), pages, strict=True):
        images = [one.get_bounds() for one in drawn.get_objects() if isinstance(one, pypdfium2.PdfImage)]
        for (left, _, right, top), place in zip(images, page["places"], strict=True):
            box = [length * 25.4 / 72 for length in (left, drawn.get_height() - top, right - left)]
            assert box == pytest.approx([place["box"][0] + 3, place["box"][1] + 3, place["box"][2]], abs=0.02)
        assert (
            drawn.get_textpage().get_text_range().split()
            == " ".join(x["text"] for x in page["lines"]).split()
        )
    assert desk("PATCH", title="Hiver")["pdf"]["state"] == "outdated"
    desk("GET /download", 409)


def test_a_film_with_music(ada, uploaded):
    path = f"/stories/{uploaded['id']}/slideshow"
    for content, status in (b"not music", 422), (tune(1, "flac", "flac"), 204):
        sent = ada.client.put(f"/api/v1{path}/music", data={"file": (io.BytesIO(content), "song")})
        assert sent.status_code == status
    assert 15 < ada(f"POST {path}", shape="wide")["seconds"] < 25
    ada(f"POST {path}", seconds=2)
    ada.work()
    with av.open(io.BytesIO(ada(f"GET {path}/download"))) as film:
        assert (film.streams.video[0].frames, len(film.streams.audio)) == (60, 1)
    assert len(stored_files(ada)) == 1
    assert ada(f"POST {path}", shape="wide")["state"] == "done"
    assert ada.client.get(f"/api/v1{path}/download", headers={"Range": "bytes=0-9"}).status_code == 206
    assert ada(f"POST {path}", seconds=None)["seconds"] > 15
    ada(f"DELETE {path}/music")
    assert ada(f"GET {path}")["state"] == "outdated"


@pytest.mark.parametrize("how", ["photo", "story", "book", "week"])
def test_a_file_does_not_outlive_what_it_shows(ada, uploaded, how):
    (desk := Desk(ada, uploaded))("POST /pdf")
    ada.work()
    ada.library.site.sweep()
    assert len(stored_files(ada)) == 1
    if how == "week":
        ada.library.site._database.execute("update renders set expires_at = expires_at - 7 * 86400")
    else:
        ada(
            "DELETE "
            + {"photo": f"/photos/{desk.photos[0]}", "story": desk.path[:-5], "book": desk.path}[how]
        )
    ada.work()
    assert stored_files(ada) == []


def test_a_vetoed_photo_closes_a_finished_film(ada, uploaded):
    path = f"/stories/{uploaded['id']}/slideshow"
    ada(f"POST {path}", seconds=1)
    ada.work()
    [shown, *_] = json.loads(ada.library.renders.latest(uploaded["id"], "film")["photos"])
    ada(f"PATCH /photos/{shown}", hidden=True)
    ada(f"GET {path}/download", 409)


def test_a_stop_is_resumed_and_a_failure_is_told(ada, uploaded):
    (desk := Desk(ada, uploaded))("POST /pdf")
    (stop := Event()).set()
    with pytest.raises(Conflict):
        tend_render(ada.library, 1, ada.models, stop)
    assert (desk("GET")["pdf"]["state"], stored_files(ada)) == ("working", [])
    original = ada.library.pictures.original(desk.photos[-1])
    content = original.read_bytes()
    original.write_bytes(b"damaged")
    ada.work()
    assert "Cannot read" in desk("GET")["pdf"]["problem"]
    assert stored_files(ada) == []
    original.write_bytes(content)
    desk("POST /pdf")
    ada.work()
    assert desk("GET /download").startswith(b"%PDF")


@pytest.mark.parametrize("service", ["immich", "nextcloud"])
def test_a_linked_photo_is_printed_from_its_original(ada, service, request):
    server, picture = request.getfixturevalue(service), Image.fromarray(data.coffee()).resize((4500, 3000))
    files = {"coffee.jpg": file_bytes(picture, "2024:05:18 10:00:00", camera="Canon EOS")}
    server.put(files)
    if service == "immich":
        ada.link("immich", server, password=KEY)
    else:
        ada.link_nextcloud(server)
    ada.work()
    assert ada.items("/photos")[0]["width"] < 2000
    album = next(album for album in ada.items("/albums") if album["photos"])
    desk = Desk(ada, ada("POST /stories", album=album["id"]))
    assert desk("POST /pdf")["cover"]["page"]["places"][0]["box"][2] == 206
    ada.work()
    assert len(server.asked("GET", "/original" if service == "immich" else "coffee.jpg")) >= 2
    assert desk("GET /download").startswith(b"%PDF")
