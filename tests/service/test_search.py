"""Searching a library, and the stories that come of it."""

import gzip
from contextlib import closing
from dataclasses import replace
from datetime import date, datetime
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlencode

import pytest
from made import START, THUMBNAIL, face, photo
from standins.dav import PASSWORD

from photoplay.service.library.describing import described, save_descriptions
from photoplay.service.search import telling
from photoplay.service.search.finding import search
from photoplay.storage.library import Site

DAY = 24 * 60
LISBON, TOKYO, FLORENCE, NEW_YORK = (38.72, -9.14), (35.69, 139.69), (43.77, 11.25), (40.71, -74.0)


def said(one, **metadata):
    return one.described(replace(one.metadata, **metadata))


def stock(user, photos, **album):
    """With their captions, which only a sidecar can give."""
    album, ids = user.stock(photos, **album)
    for id, one in zip(ids, photos, strict=True):
        user.library.photos.change(id, caption=one.metadata.caption)
    return album, ids


def ask(user, text="", status=None, **more):
    return user(f"GET /search?{urlencode({'q': text} | more)}", status)


def found(user, text="", **more):
    return sorted(item["id"] for item in ask(user, text, **more)["items"])


def name(user, photo, text, **more):
    """The first person in that photo."""
    person = user(f"GET /photos/{photo}")["faces"][0]["person"]
    return user(f"PATCH /people/{person}", name=text, **more)["id"]


@pytest.fixture
def family(ada):
    """The photos' ids count from 1."""
    stock(
        ada,
        [
            photo(0, "ann", gps=LISBON),
            photo(10, "ben", gps=LISBON),
            said(photo(20, "ann", "ben"), caption="Crème brûlée on the beach"),
            photo(30, "ann", "ben", "cy", gps=LISBON),
        ],
        name="Ann’s birthday",
    )
    stock(
        ada,
        [
            said(photo(400 * DAY, "cy", gps=TOKYO), caption="東京タワーの夜 🌻"),
            photo(410 * DAY, "ann", "ben", gps=FLORENCE),
            said(photo(420 * DAY, gps=NEW_YORK), caption="Beaches"),
        ],
        name="Travels",
    )
    stock(ada, [photo()], name="Scans, summer 1985")
    return [name(ada, *pair) for pair in ((1, "Ann Lee"), (2, "Bén"), (5, "花子"))]


def test_a_plain_search_finds_people_places_dates_albums_and_captions(ada, family):
    expected = {
        "ann": [1, 3, 4, 6],
        "Ann Lee and BEN": [3, 4, 6],
        "only ann & ben": [3, 6],
        "ben alone": [2],
        "only ben -ann": [2],
        "ann without ben": [1],
        "2024 without ann and 花子": [2],
        "ann or 花子, 2025": [5, 6],
        "show me photos of Ben in May 2024": [2, 3, 4],
        "Ann's birthday": [1, 2, 3, 4],
        "ben's birthday": [2, 3, 4],
        "Lisbon": [1, 2, 3, 4],
        "lisboa, portugal": [1, 2, 3, 4],
        "lisb": [1, 2, 3, 4],
        "Tuscany": [6],
        "Italy and Japan": [5, 6],
        "new york": [7],
        "US": [7],
        "europe 2025": [6],
        "2024 and 2025": [1, 2, 3, 4, 5, 6, 7],
        "from 2025-06-01 to 2025-07-05": [5, 6],
        "1985": [8],
        "travels in july": [6, 7],
        "creme brulee": [3],
        "beach": [3, 7],
        '"beach"': [3],
        '"on the beach"': [3],
        '"beach on"': [],
        "タワー": [5],
        "花子の東京": [5],
        "🌻": [5],
        "ann zebra": [],
    }
    assert {text: found(ada, text) for text in expected} == expected


def test_the_answer_says_how_it_was_understood(ada, family):
    answer = ask(ada, "only ben in firenze, May 2024 without zebra")
    assert answer["only"]
    assert [
        (c["typed"], c["without"], [(m["kind"], m["text"]) for m in c["meanings"]])
        for c in answer["understood"]
    ] == [
        ("ben", False, [("person", "Bén")]),
        ("firenze", False, [("place", "Florence")]),
        ("May 2024", False, [("date", "1–31 May 2024")]),
        ("zebra", True, []),
    ]


def test_a_name_that_is_also_a_month_is_the_person_unless_it_reads_as_a_date(ada, family):
    name(ada, 5, "May")
    assert (found(ada, "may"), found(ada, "May in 2025")) == ([4, 5], [5])
    assert found(ada, "in may") == found(ada, "may 2024") == [1, 2, 3, 4]


def test_a_place_is_not_one_that_merely_has_its_name_in_it(ada):
    stock(ada, [photo(0, gps=(51.48, -3.18)), photo(DAY, gps=(-33.87, 151.21)), photo(2 * DAY, gps=(-33, 0))])
    assert [found(ada, text) for text in ("wales", "south wales", "uk or sydney")] == [[1], [2], [1, 2]]
    assert found(ada, "autumn") == [1, 2, 3]  # May, since most are from the south


def test_a_photo_without_a_position_was_where_its_event_was(ada):
    days = [photo(day * DAY + 5 * n) for day in (0, 1, 2, 3, 30) for n in range(8)]
    _, ids = stock(ada, [*days, photo(-1, gps=LISBON), photo(3 * DAY - 1, gps=FLORENCE)])
    assert "Lisbon" in ada.items("/events")[1]["title"]
    assert found(ada, "Lisbon") == found(ada, "Portugal") == [*ids[:16], ids[40]]
    assert found(ada, "Florence") == found(ada, "Italy") == [*ids[16:32], ids[41]]


def test_me_and_us(ada, family):
    ann, ben, cy = family
    assert (ask(ada, "me")["asks"], found(ada, "me")) == ("me", [])
    name(ada, 2, "Ada Byron")  # as the account is called
    assert found(ada, "me") == [2, 3, 4, 6]
    ada(f"PATCH /people/{cy}", role="me")
    ada(f"PATCH /people/{ann}", role="me")
    assert found(ada, "just me") == [1]
    assert (ask(ada, "the two of us")["asks"], found(ada, "the two of us")) == ("us", [3, 6])
    assert found(ada, "the three of us") == [4]
    ada(f"PATCH /people/{cy}", role="us")
    assert (ask(ada, "us")["asks"], found(ada, "us"), found(ada, "the two of us")) == (None, [4], [])
    assert found(ada, "Byron and me, the two of us") == [3, 6]
    assert ada("POST /people/merge", ids=[ben, ann])["role"] == "me"


def test_the_control_moves_between_relevance_and_beauty(ada):
    captions = {"Cake": 0.2, "Cake and tea": 0.8, "Cake, and a long afternoon in the garden": 0.9}
    stock(ada, [said(photo(0, appeal=appeal), caption=text) for text, appeal in captions.items()])
    orders = [[item["id"] for item in ask(ada, "cake", beauty=beauty)["items"]] for beauty in (0, 0.6, 1)]
    assert orders == [[1, 2, 3], [3, 2, 1], [3, 2, 1]]
    first = ask(ada, "cake", limit=2)
    rest = ask(ada, "cake", limit=2, offset=first["next_offset"])
    assert sorted(item["id"] for item in first["items"] + rest["items"]) == [1, 2, 3]
    assert (first["total"], rest["next_offset"]) == (3, None)
    ask(ada, "cake", 422, beauty=2)


def test_more_like_this_follows_arrivals_deletions_and_new_analyses(ada):
    stock(
        ada,
        [
            photo(0, shot=1, scene="sea"),
            photo(1, "ann", scene="sea"),
            photo(2, shot=1, scene="sea"),
            photo(3),
        ],
    )
    assert [item["id"] for item in ask(ada, like=1)["items"]] == [3, 2]
    stock(ada, [photo(400 * DAY, scene="sea")])
    ada("DELETE /photos/3")
    assert (found(ada, like=1), found(ada, "2025", like=1)) == ([2, 5], [5])
    embedding = ada.library.origins.embeddings([1])[1]
    ada.library.queue.save(
        4, embedding=embedding, record=ada.library.photos.records([4])[0][3], thumbnail=b""
    )
    assert found(ada, like=1) == [2, 4, 5]
    assert {pick["id"] for pick in ada("POST /search/story", like=1, q="2025")["photos"]} == {1, 5}


@pytest.mark.parametrize("shot", [1, None])
def test_a_short_story_of_more_like_this_has_the_photo_itself(ada, shot):
    better = [photo(n, scene="sea", appeal=0.9) for n in range(20, 120, 20)]
    stock(ada, [photo(0, shot=1, scene="sea", appeal=0.1), photo(1, shot=shot, scene="sea"), *better])
    story = ada("POST /search/story", like=1, length=2)
    assert (story["length"], story["photos"][0]["id"], story["can_undo"]) == (2, 1, False)
    story = ada.edit(story, "POST /adjust", length=1)
    assert [pick["id"] for pick in story["photos"]] == [1]
    story = ada.edit(ada.edit(story, "POST /adjust", length=2), "POST /photos/1/remove")
    assert ada("POST /search/story", like=1)["photos"] == story["photos"]


def test_text_is_never_query_syntax(ada):
    texts = ['say "NEAR(a b)"', "words: x*", "x AND NOT y", "^{words}: -z", "'; drop table names"]
    _, ids = stock(ada, [said(photo(0), caption=text) for text in texts])
    for id, text in zip(ids, texts, strict=True):
        assert found(ada, '"' + text.replace('"', "") + '"') == [id]
        ask(ada, text)
    assert found(ada, "NEAR(a") == [1]
    assert found(ada, "not") == found(ada, "AND") == [3]
    assert [found(ada, text) for text in ('"', "*", '""', "(", "-", "\u0301", '"*"')] == [[]] * 7


def test_the_index_follows_every_change(ada, family):
    ann, ben, _ = family
    ada(f"PATCH /people/{ben}", name="Benedict")
    ada("PATCH /albums/2", name="Journeys")
    assert [found(ada, text) for text in ('"ben"', "benedict", "travels", "journeys")] == [
        [],
        [2, 3, 4, 6],
        [],
        [5, 6, 7],
    ]
    ada("POST /people/merge", ids=[ann, ben], name="Ann")
    assert (found(ada, "ann"), found(ada, "benedict")) == ([1, 2, 3, 4, 6], [])

    moved = replace(described(ada.library, [7])[7], time=datetime(2019, 1, 1), gps=TOKYO, caption="Sushi")
    save_descriptions(ada.library, {7: moved})
    assert [found(ada, text) for text in ("2019 tokyo sushi", "new york", "beaches")] == [[7], [], []]

    story = ada.edit(ada("POST /stories", album=2), "PATCH", title="Far away")
    story = ada.edit(story, "PATCH /photos/6", caption="Gelato", alt="A dome")
    assert (found(ada, "gelato"), found(ada, "dome"), found(ada, "far away")) == ([6], [6], [5, 6, 7])
    ada.edit(story, "POST /undo")
    assert found(ada, "gelato") == []
    ada(f"DELETE /stories/{story['id']}")
    assert found(ada, "far away") == []


def test_events_and_corrected_clocks(ada):
    _, ids = stock(
        ada, [said(photo(day * DAY + 2 * n), camera="Canon EOS") for day in (0, 9) for n in range(15)]
    )
    later, earlier = (event["id"] for event in ada.items("/events"))
    assert found(ada, "saturday") == ids[:15]
    ada(f"PATCH /events/{later}", name="Picnic")
    assert found(ada, "picnic") == ids[15:]
    ada("POST /events/merge", ids=[earlier, later])
    story = ada("POST /search/story", q="picnic")
    ada.edit(story, "POST /clocks", camera="Canon EOS", shift="-365d")
    assert (found(ada, "picnic 2023"), found(ada, "2024")) == (ids, [])


def test_deleted_words_leave_the_file(ada):
    words = [b"xylophone", b"quetzal", b"wombat", b"jacaranda", b"lisboa"]
    stock(ada, [said(photo(0), caption="stays")])
    album, [id] = stock(ada, [said(photo(9 * DAY, "ann", gps=LISBON), caption="Xylophone")], name="Quetzal")
    name(ada, id, "Wombat")
    story = ada.edit(ada("POST /search/story", q="2024"), f"PATCH /photos/{id}", caption="Jacaranda")

    def stored():
        content = b"".join(file.read_bytes() for file in ada.library.site.home.glob("library.db*"))
        return [word for word in words if word[1:] in content]

    assert stored() == words
    ada(f"DELETE /stories/{story['id']}")
    ada(f"DELETE /albums/{album}")
    assert stored() == [b"wombat"]  # a named person outlives their photos
    ada(f"DELETE /people/{ada.items('/people')[0]['id']}")
    assert (stored(), found(ada, "stays")) == ([], [1])


def test_nobody_finds_anothers_photos_or_words(ada, bob, family):
    _, ids = bob.stock([photo(0, "ann")])
    for text in ("ann", "lisbon", "travels", "beach"):
        answer = ask(bob, text, everything=True)
        assert (answer["total"], answer["understood"][0]["meanings"]) == (0, [])
    assert found(bob, "2024") == found(bob) == ids
    ask(bob, status=404, like=1)
    bob("POST /search/story", 404, like=1)
    bob.library.site.users.delete(ada.library.user)
    assert found(bob, "album") == ids


def test_vetoes_and_documents_are_left_out_unless_asked_for(ada):
    document = photo(5)
    document = replace(document, features=replace(document.features, kind="document"))
    stock(ada, [photo(0), photo(1), photo(2, "ex"), said(photo(3), rating=-1), photo(DAY + 899), document])
    hidden, _ = stock(ada, [photo(4)])
    ada("PATCH /photos/2", hidden=True)
    name(ada, 3, "Ex", show="never")
    ada("POST /hidden-periods", first_day="2024-05-19", last_day="2024-05-19")
    ada(f"PATCH /albums/{hidden}", hidden=True)
    assert (found(ada, "2024"), ask(ada, "2024")["left_out"]) == ([1], 6)
    everything = ask(ada, "2024", everything=True)["items"]
    assert (
        {item["id"] for item in everything if item["barred"]}
        == set(ada.library.search.barred())
        == {2, 3, 4, 5, 7}
    )
    assert [pick["id"] for pick in ada("POST /search/story", q="2024")["photos"]] == [1]
    ada("POST /search/story", 422, q="ex")


@pytest.mark.parametrize("veto_first", [True, False])
def test_a_veto_reaches_a_story_from_a_take_that_the_search_did_not_find(ada, veto_first):
    stock(
        ada,
        [
            said(photo(0, shot=1), caption="cake"),
            said(photo(60), caption="cake"),
            photo(0.05, "ex", shot=1, appeal=0.9),
        ],
    )
    if not veto_first:
        assert [pick["id"] for pick in ada("POST /search/story", q="cake")["photos"]] == [1, 2]
    name(ada, 3, "Ex", show="never")
    story = ada("POST /search/story", q="cake") if veto_first else ada("GET /stories/1")
    assert [pick["id"] for pick in story["photos"]] == [2]


def test_the_two_of_us_last_year_is_a_story_like_any_other(ada, dav, monkeypatch):
    monkeypatch.setattr(telling, "ALL_OF", 20)
    monkeypatch.setattr(telling, "SAMPLE", 12)
    start = (date(date.today().year - 1, 1, 15) - START.date()).days
    couple = [photo((start + 11 * n) * DAY, "ann", "ben") for n in range(30)]
    others = [
        photo(start * DAY, "ann"),
        photo((start - 60) * DAY, "ann", "ben"),
        photo(start * DAY, "ann", "ben", "cy"),
    ]
    _, ids = stock(ada, couple + others, thumbnail=THUMBNAIL)
    me = name(ada, ids[30], "Ann", role="me")
    story = ada("POST /search/story", q="the two of us, last year", length=6)
    assert ada("POST /search/story", q="the two of us, last year")["id"] == story["id"]
    ada(f"PATCH /people/{me}", name="Anna", role="")
    story = ada.edit(ada.edit(story, "POST /regenerate"), "POST /adjust", length=40)
    picks = [pick["id"] for pick in story["photos"]]
    assert len(picks) == 12
    assert set(picks) <= set(ids[:30])
    assert len({pick["taken_at"][:7] for pick in story["photos"]}) >= 8
    assert ada.client.get(f"/stories/{story['id']}/add").text.count('id="offer-') == 12
    assert story["suggested_title"] == "the two of us, last year"
    story = ada.edit(story, "POST /photos", photo=ids[30])
    ada(f"DELETE /photos/{picks[0]}")
    story = ada.edit(ada(f"GET /stories/{story['id']}"), "POST /approve")
    assert (story["state"], story["length"]) == ("approved", 12)
    for pick in story["photos"]:
        (file := ada.library.pictures.original(pick["id"])).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content := THUMBNAIL + bytes(pick["id"]))
        ada.library.photos.change(pick["id"], digest=sha256(content).hexdigest())
    preview, _ = ada.post(story, ada.link("webdav", dav, name="ada", password=PASSWORD))
    ada.work("post")
    assert [(p["state"], p["problem"]) for p in ada.items(f"/stories/{story['id']}/posts")] == [
        ("sent", None)
    ]
    assert "two of us" not in str(preview)
    assert ada.client.get(ada(f"POST /stories/{story['id']}/link")["link"]).status_code == 200
    assert ada(f"POST /stories/{story['id']}/book", afresh=False)["pages"]


def test_an_earlier_library_is_searchable(tmp_path, model_files):
    stored = Path(__file__).with_name("released") / "library-2.db.gz"
    (tmp_path / "library.db").write_bytes(gzip.decompress(stored.read_bytes()))
    with closing(Site(tmp_path, prepare=True)) as site:
        for text in ("ann", "first", "ete 🌻", "18 May 2024"):
            assert 1 in [item["id"] for item in search(site.library(1), model_files, text).page(9, 0)], text


def test_the_command(run, ada, family, tmp_path):
    home = ada.library.site.home
    report = run("search", "only", "ben", "--json", home=home)
    assert [(one["id"], one["people"]) for one in report["photos"]] == [(2, ["Bén"])]
    ada.library.site.users.create(name="Bob", login="bob", password_hash="", is_owner=False)
    assert "ada, Bob" in run("search", "ben", home=home, status=2).stderr
    output = run("search", "ben 2024", "--story", "--user", "Ada", home=home).stdout
    assert "ben: person Bén" in output
    assert "/stories/1" in output
    assert ada("GET /stories/1")["length"] == 3
    assert "no library" in run("search", "ben", home=tmp_path / "none", status=1).stderr


def test_nobody_is_alone_in_a_crowd(ada):
    crowd = [replace(face(who, box=(n / 4, 0.3, 0.1, 0.1)), prominent=False) for n, who in enumerate("abc")]
    stock(ada, [photo(0, "a"), photo(20, *crowd), photo(40, "a", crowd[-1])])
    name(ada, 1, "Ann")
    assert (found(ada, "Ann"), found(ada, "only Ann")) == ([1, 2, 3], [1, 3])
